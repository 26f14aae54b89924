#include "ocs/report/picture.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "ocs/plural.h"
#include "ocs/report/port_axis.h"
#include "plot/heat.h"
#include "plot/svg.h"

enum { MARGIN = 24, SUBTITLE_Y = 50, BODY_Y = 66, DEMAND_WIDTH_MIN = 480 };

static struct unit_text time_text(int64_t time)
{
    return unit_format_to(clock_seconds(time), UNIT_SECONDS, 4);
}

/* Draws the demand as a heat map, and returns its box. */
static struct tiles_box draw_matrix(struct buf *out, const struct demand *demand,
                                    char *const *labels, double top)
{
    uint32_t per_cell = port_axis_per_cell(demand->ports);
    size_t cells = port_axis_cells(demand->ports);
    double *sums = mem_array(double, cells *cells);
    for (uint32_t sender = 0; sender < demand->ports; sender++)
        for (uint32_t receiver = 0; receiver < demand->ports; receiver++)
            sums[sender / per_cell * cells + receiver / per_cell] +=
                (double)*demand_at(demand, sender, receiver);
    struct port_axis ports = {labels, 0, demand->ports};
    double side = cells ? (double)cells * fmin(56, floor(700 / (double)cells)) : 112;
    double margin = port_axis_margin(ports);
    struct tiles_box box = {MARGIN + margin, top + margin, side, side};
    char *label = mem_printf(per_cell > 1 ? "bytes in a block of %u by %u ports" : "bytes",
                             per_cell, per_cell);
    heat_draw(out, &(struct heat){cells, cells, sums, UNIT_PLAIN, label}, box);
    port_axis_draw_rows(out, ports, "sender", box);
    port_axis_draw_columns(out, ports, "receiver", box);
    free(label);
    free(sums);
    return box;
}

/* The caller frees the text. */
static char *describe_demand(const struct demand *demand)
{
    double bytes = 0;
    size_t pairs = 0;
    for (size_t i = 0; i < (size_t)demand->ports * demand->ports; i++) {
        bytes += (double)demand->bytes[i];
        pairs += demand->bytes[i] > 0;
    }
    return mem_printf("Demand: %s bytes in %zu pair%s of %u port%s",
                      unit_format(bytes, UNIT_PLAIN).text, pairs, plural(pairs), demand->ports,
                      plural(demand->ports));
}

/* Frees the title and the body. */
static void finish(struct buf *out, char *title, struct buf *body, double width, double bottom)
{
    svg_begin(out, width, bottom + MARGIN, title);
    buf_add(out, buf_span(body));
    svg_end(out);
    buf_free(body);
    free(title);
}

void picture_draw_demand(struct buf *out, const struct demand *demand)
{
    struct buf body = {0};
    struct tiles_box box = draw_matrix(&body, demand, demand->labels, SUBTITLE_Y);
    finish(out, describe_demand(demand), &body,
           fmax(box.left + box.width + HEAT_KEY_WIDTH, DEMAND_WIDTH_MIN), box.top + box.height);
}

static void draw_subtitle(struct buf *out, const struct timeline *timeline)
{
    const struct schedule *schedule = timeline->schedule;
    const struct optics *optics = &schedule->optics;
    struct buf text = {0};
    if (schedule->algo)
        buf_printf(&text, "%s; ", schedule->algo);
    buf_printf(&text, "circuits of %sb/s; nights of %s", unit_format(optics->rate, UNIT_PLAIN).text,
               time_text(optics->night).text);
    if (optics->packet_rate)
        buf_printf(&text, "; a packet switch of %sb/s",
                   unit_format(optics->packet_rate, UNIT_PLAIN).text);
    if (optics->multicast)
        buf_add_text(&text, "; multicast");
    if (schedule->lower_bound)
        buf_printf(&text, "; lower bound %s", time_text(schedule->lower_bound).text);
    if (timeline->days.end - timeline->days.first < schedule->day_count)
        buf_printf(&text, "; showing days %zu to %zu", timeline->days.first,
                   timeline->days.end - 1);
    svg_fitted_text(out, MARGIN, SUBTITLE_Y, TIMELINE_WIDTH - 2 * MARGIN, "fill=\"#555\"",
                    buf_text(&text));
    buf_free(&text);
}

void picture_draw_schedule(struct buf *out, const struct timeline *timeline)
{
    const struct schedule *schedule = timeline->schedule;
    struct buf body = {0};
    draw_subtitle(&body, timeline);
    double bottom = timeline_draw(&body, timeline, BODY_Y);
    if (timeline->demand) {
        char *heading = describe_demand(timeline->demand);
        svg_text(&body, MARGIN, bottom + 44, "font-size=\"16\" font-weight=\"bold\"", "%s",
                 heading);
        free(heading);
        struct tiles_box box = draw_matrix(&body, timeline->demand, timeline->labels, bottom + 64);
        bottom = box.top + box.height;
    }
    finish(out,
           mem_printf("Schedule: %zu day%s on %u port%s in %s", schedule->day_count,
                      plural(schedule->day_count), schedule->ports, plural(schedule->ports),
                      time_text(schedule->total).text),
           &body, TIMELINE_WIDTH, bottom);
}
