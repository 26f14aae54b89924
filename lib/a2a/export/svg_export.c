#include "a2a/export/svg_export.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "a2a/export/svg_labels.h"
#include "base/mem.h"
#include "base/strmap.h"
#include "plot/svg.h"

enum { MARGIN = 24, HEADING = 128, BOX = 18, PITCH = 26, WIDTH_MIN = 760 };

static const char failed_colour[] = "#d7191c";
static const char bottleneck_colour[] = "#e68a00";

struct box {
    double x;
    double top;
    double height;
    uint32_t hosts;
    uint32_t hosts_down;
};

struct picture {
    struct buf *out;
    const struct fabric *fabric;
    uint32_t phases;
    uint32_t *loads; /* by link and the end that flows enter at */
    const struct proof *proof;
    struct box *boxes;
    char **labels; /* by switch */
    double width;
    double height;
};

static void count_loads(struct picture *picture, const struct plan *plan)
{
    const struct fabric *fabric = picture->fabric;
    for (uint32_t flow = 0; flow < plan->flow_count; flow++) {
        uint32_t route = plan->flows[flow].route;
        uint32_t at = fabric->hosts[plan->flows[flow].from].switch_index;
        for (uint32_t i = plan_route_start(plan, route); i < plan->route_ends[route]; i++) {
            const uint32_t *ends = fabric->links[plan->links[i]].ends;
            picture->loads[2 * plan->links[i] + (ends[0] != at)]++;
            at = ends[ends[0] == at];
        }
    }
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        picture->boxes[fabric->hosts[i].switch_index].hosts += i < fabric->rank_count;
        picture->boxes[fabric->hosts[i].switch_index].hosts_down += !fabric->hosts[i].up;
    }
}

static void lay_out(struct picture *picture)
{
    const struct fabric *fabric = picture->fabric;
    struct row {
        uint32_t count;
        uint32_t placed;
        size_t longest;
        double top;
    } *rows = mem_array(struct row, FABRIC_SWITCHES_MAX + 1);
    picture->width = WIDTH_MIN;
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        struct row *row = &rows[fabric->switches[i].level];
        row->longest = MAX(row->longest, strlen(picture->labels[i]));
        picture->width = fmax(picture->width, 2.0 * MARGIN + ++row->count * PITCH);
    }
    double gap = fmin(fmax(picture->width / 5, 150), 420);
    picture->height = HEADING - gap;
    for (uint32_t level = FABRIC_SWITCHES_MAX; level > 0; level--) {
        rows[level].top = picture->height + gap;
        if (rows[level].count)
            picture->height += gap + 12 + 6.2 * (double)rows[level].longest;
    }
    picture->height += 2 * MARGIN;
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        struct row *row = &rows[fabric->switches[i].level];
        picture->boxes[i].x =
            MARGIN + (picture->width - 2 * MARGIN) * (row->placed++ + 0.5) / row->count;
        picture->boxes[i].top = row->top;
        picture->boxes[i].height = 12 + 6.2 * (double)row->longest;
    }
    free(rows);
}

/* Returns a colour as 0xRRGGBB, from grey through green to deep blue. */
static unsigned shade_of(double share)
{
    static const double stops[][3] = {{205, 205, 205}, {80, 190, 140}, {25, 55, 150}};
    const double *from = stops[share > 0.5];
    const double *to = stops[(share > 0.5) + 1];
    double along = share > 0.5 ? 2 * share - 1 : 2 * share;
    unsigned rgb = 0;
    for (int i = 0; i < 3; i++)
        rgb = rgb << 8 | (unsigned)(from[i] + (to[i] - from[i]) * along);
    return rgb;
}

enum layer { ORDINARY, BOTTLENECK, FAILED };

static enum layer layer_of(const struct picture *picture, uint32_t link)
{
    if (!picture->fabric->links[link].up)
        return FAILED;
    return plan_is_bottleneck(picture->proof, link) ? BOTTLENECK : ORDINARY;
}

/* A cable with more lanes is wider, but less than in proportion, so that it hides no neighbour. */
static void write_stroke(struct buf *out, enum layer layer, double share, uint32_t lanes)
{
    double wider = 2 * log2(lanes);
    if (layer == FAILED)
        buf_printf(out, " stroke=\"%s\" stroke-width=\"%.1f\" stroke-dasharray=\"7 4\"",
                   failed_colour, 2.5 + wider);
    else if (layer == BOTTLENECK)
        buf_printf(out, " stroke=\"%s\" stroke-width=\"%.1f\"", bottleneck_colour, 1.6 + wider);
    else
        buf_printf(out, " stroke=\"#%06x\" stroke-width=\"%.1f\" stroke-opacity=\"0.8\"",
                   shade_of(share), 1.2 + wider);
}

static void draw_link(const struct picture *picture, uint32_t index, double offset)
{
    const struct fabric_link *link = &picture->fabric->links[index];
    unsigned lower = fabric_lower_end(picture->fabric, link);
    const struct box *from = &picture->boxes[link->ends[lower]];
    const struct box *to = &picture->boxes[link->ends[!lower]];
    struct buf *out = picture->out;
    buf_printf(out, "<path fill=\"none\" d=\"M%.1f %.1f", from->x + offset, from->top);
    if (from->top > to->top) {
        buf_printf(out, "L%.1f %.1f\"", to->x + offset, to->top + to->height);
    } else { /* an arch within the level, or a loop */
        double spread = from == to ? BOX : 0;
        double peak = from->top - 30 - offset;
        buf_printf(out, "C%.1f %.1f %.1f %.1f %.1f %.1f\"", from->x - spread, peak, to->x + spread,
                   peak, to->x - offset, to->top);
    }
    uint32_t load = MAX(picture->loads[2 * index], picture->loads[2 * index + 1]);
    write_stroke(out, layer_of(picture, index),
                 load ? load / ((double)picture->phases * fabric_lanes(link)) : 0,
                 fabric_lanes(link));
    AUTO(buf_free) struct buf tip = {0};
    fabric_describe_link(&tip, picture->fabric, link, lower, " - ");
    if (link->up)
        buf_printf(&tip, ": %u flows out and %u back, in %u phases",
                   picture->loads[2 * index + lower], picture->loads[2 * index + !lower],
                   picture->phases);
    else
        buf_add_text(&tip, ": down");
    if (link->up && fabric_lanes(link) > 1)
        buf_printf(&tip, " of %u lanes", fabric_lanes(link));
    svg_end_with_tip(out, "path", buf_text(&tip));
}

/* The cables of a bundle lie side by side. Bottlenecks and failures are drawn last, on top. */
static void draw_links(const struct picture *picture)
{
    const struct fabric *fabric = picture->fabric;
    AUTO(strmap_free) struct strmap bundles = {0};
    AUTO_FREE uint32_t *sizes = mem_array(uint32_t, fabric->link_count); /* by bundle */
    AUTO_FREE uint32_t *bundle = mem_array(uint32_t, fabric->link_count);
    AUTO_FREE uint32_t *places = mem_array(uint32_t, fabric->link_count);
    for (uint32_t i = 0; i < fabric->link_count; i++) {
        const uint32_t *ends = fabric->links[i].ends;
        const uint32_t pair[] = {MIN(ends[0], ends[1]), MAX(ends[0], ends[1])};
        bundle[i] = *strmap_add(&bundles, (struct span){(const char *)pair, sizeof pair}, i);
        places[i] = sizes[bundle[i]]++;
    }
    for (enum layer layer = ORDINARY; layer <= FAILED; layer++)
        for (uint32_t i = 0; i < fabric->link_count; i++)
            if (layer_of(picture, i) == layer)
                draw_link(picture, i, BOX * ((places[i] + 0.5) / sizes[bundle[i]] - 0.5));
}

static void draw_switch(const struct picture *picture, uint32_t index)
{
    const struct fabric_switch *node = &picture->fabric->switches[index];
    const struct box *box = &picture->boxes[index];
    struct buf *out = picture->out;
    buf_printf(out,
               "<rect x=\"%.1f\" y=\"%.1f\" width=\"%d\" height=\"%.1f\" rx=\"3\" fill=\"%s\" "
               "stroke=\"%s\"",
               box->x - BOX / 2.0, box->top, BOX, box->height, node->up ? "#f4f4f4" : "#fbdcdc",
               node->up ? "#555" : failed_colour);
    struct buf text = {0};
    buf_printf(&text, "%s: %s", node->name, node->up ? "up" : "down");
    svg_end_with_tip(out, "rect", buf_text(&text));
    svg_upright_text(out, box->x + 3.5, box->top + box->height / 2,
                     "font-family=\"monospace\" font-size=\"10\" xml:space=\"preserve\"",
                     picture->labels[index]);
    buf_free(&text);
    double below = box->top + box->height + 14;
    if (box->hosts && node->level > 1) /* cables pass there */
        buf_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"8\" fill=\"white\"/>\n", box->x,
                   below - 4);
    if (box->hosts)
        svg_text(out, box->x, below, "text-anchor=\"middle\" font-size=\"11\" font-weight=\"bold\"",
                 "%u", box->hosts);
    if (box->hosts_down)
        svg_text(out, box->x, below + 13,
                 "text-anchor=\"middle\" font-size=\"11\" fill=\"#d7191c\"", "-%u",
                 box->hosts_down);
}

static double draw_key(struct buf *out, double x, enum layer layer, double share, const char *label)
{
    buf_printf(out, "<path d=\"M%.1f 52.5h25\"", x);
    write_stroke(out, layer, share, 1);
    buf_add_text(out, "/>\n");
    svg_text(out, x + 30, 56, "", "%s", label);
    return x + 46 + 6.5 * (double)strlen(label);
}

/* Shows the width for each number of lanes that the fabric has, unless all cables have one. */
static void draw_lane_keys(const struct picture *picture)
{
    uint32_t present = 0;
    for (uint32_t i = 0; i < picture->fabric->link_count; i++)
        present |= 1U << fabric_lanes(&picture->fabric->links[i]);
    if (present <= 1U << 1)
        return;
    svg_text(picture->out, MARGIN, 94, "", "Flows at once on a cable:");
    for (uint32_t lanes = 1, x = MARGIN + 170; lanes <= FABRIC_LANES_MAX; lanes++) {
        if (!(present >> lanes & 1))
            continue;
        buf_printf(picture->out, "<path d=\"M%u 90.5h12\"", x);
        write_stroke(picture->out, ORDINARY, 1, lanes);
        buf_add_text(picture->out, "/>\n");
        svg_text(picture->out, x + 15, 94, "", "%u", lanes);
        x += 35;
    }
}

static void draw_legend(const struct picture *picture)
{
    struct buf *out = picture->out;
    svg_text(out, MARGIN, 56, "", "A cable is busy in");
    double x = draw_key(out, MARGIN + 120, ORDINARY, 0, "0%");
    x = draw_key(out, x, ORDINARY, 0.5, "50%");
    x = draw_key(out, x, ORDINARY, 1, "100% of the phases");
    if (picture->proof->kind == PROOF_DUAL)
        x = draw_key(out, x, BOTTLENECK, 1, "sets the bound");
    draw_key(out, x, FAILED, 0, "down");
    svg_text(out, MARGIN, 75, "",
             "Under a switch: its hosts that take part, and in red those that are down.%s",
             picture->fabric->cables_assumed ? " The number of cables is assumed." : "");
    draw_lane_keys(picture);
}

void svg_export(struct buf *out, const struct plan *plan, const struct fabric *fabric)
{
    AUTO_FREE uint32_t *loads = mem_array(uint32_t, 2 * fabric->link_count);
    AUTO_FREE struct box *boxes = mem_array(struct box, fabric->switch_count);
    AUTO_FREE char **labels = svg_labels_create(fabric);
    struct picture picture = {out,          fabric, plan->phase_count, loads,
                              &plan->proof, boxes,  .labels = labels};
    count_loads(&picture, plan);
    lay_out(&picture);
    AUTO_FREE char *title =
        mem_printf("%u hosts in %u phases, against a lower bound of %u (method: %s)",
                   fabric->rank_count, plan->phase_count, plan->proof.phases, plan->method);
    svg_begin(out, picture.width, picture.height, title);
    draw_legend(&picture);
    draw_links(&picture);
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        draw_switch(&picture, i);
        free(labels[i]);
    }
    svg_end(out);
}
