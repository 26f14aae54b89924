#include "ocs/report/picture.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/mem.h"
#include "ocs/check/served_bytes.h"
#include "ocs/plural.h"
#include "plot/axis.h"
#include "plot/heat.h"
#include "plot/svg.h"

/* Beyond these, a circuit would be thinner than a pixel or two, or the file large. Circuits are
 * then summed into a heat map. */
enum { DAYS_MAX = 400, ROWS_MAX = 1024, CIRCUITS_MAX = 32768 };

enum { SLICES = 200 }; /* the columns of that heat map */

/* The layout, in pixels. */
enum { TIMELINE_WIDTH = 1100, DEMAND_WIDTH_MIN = 480, SUBTITLE_Y = 50, BODY_Y = 66 };
enum { MARGIN = 24, LINE_HEIGHT = 20, SWATCH = 12 };

/* These are light enough for black text, and neighbours contrast. */
static const char *const colours[TILES_COLOURS_MAX] = {
    "#56a9e3", "#f0a12e", "#3dbf94", "#d98cb8", "#e3d23c", "#ee7350", "#a08cf0", "#93c94e",
    "#3ccbd9", "#c29a6b", "#f2789b", "#7391c2", "#a8a84a", "#cf7be0", "#6fa889", "#ffb3a1"};

#define NIGHT_COLOUR "#50555e"
#define PALE "fill-opacity=\"0.25\""

/* An axis that is labelled with the names of ports. */
struct port_axis {
    char *const *labels; /* indexed from port 0, or NULL */
    uint32_t first;
    uint32_t count;
};

/* A name that is wider than its room loses its middle. */
enum { NAME_ROOM = 150, NAME_HEIGHT = 13, HEADING_ROOM = 30, GAP = 6 };

/* Returns the port's label, or else its number. The caller frees it. */
static char *port_axis_name(char *const *labels, uint32_t port)
{
    return labels ? mem_strdup(labels[port]) : mem_printf("%u", port);
}

static double widest_name(struct port_axis ports)
{
    double widest = 0;
    for (uint32_t i = 0; i < ports.count; i++) {
        AUTO_FREE char *name = port_axis_name(ports.labels, ports.first + i);
        widest = fmax(widest, svg_text_width(name));
    }
    return ceil(fmin(widest, NAME_ROOM));
}

/* Returns the room that the names and a heading take beside a box. */
static double port_axis_margin(struct port_axis ports)
{
    return widest_name(ports) + HEADING_ROOM;
}

/* Names that would crowd each other are thinned to every second, fourth and so on. */
static uint32_t stride_for(struct port_axis ports, double length)
{
    double wanted = length / ports.count >= NAME_HEIGHT ? NAME_HEIGHT : 1.5 * NAME_HEIGHT;
    uint32_t stride = 1;
    while (stride < ports.count && stride * length / ports.count < wanted)
        stride *= 2;
    return stride;
}

static void draw_name(struct buf *out, struct port_axis ports, uint32_t index, double x, double y,
                      const char *attributes)
{
    AUTO_FREE char *name = port_axis_name(ports.labels, ports.first + index);
    svg_fitted_text(out, x, y, NAME_ROOM, attributes, name);
}

/* This and the next draw as many names as fit, to the left of the box or above it. */
static void port_axis_draw_rows(struct buf *out, struct port_axis ports, const char *heading,
                                struct tiles_box box)
{
    uint32_t stride = stride_for(ports, box.height);
    for (uint32_t i = 0; i < ports.count; i += stride)
        draw_name(out, ports, i, box.left - GAP, box.top + (i + 0.5) * box.height / ports.count + 4,
                  "text-anchor=\"end\"");
    svg_upright_text(out, box.left - port_axis_margin(ports) + 12, box.top + box.height / 2, "",
                     heading);
}

static void port_axis_draw_columns(struct buf *out, struct port_axis ports, const char *heading,
                                   struct tiles_box box)
{
    uint32_t stride = stride_for(ports, box.width);
    bool lies_flat = widest_name(ports) + GAP <= stride * box.width / ports.count;
    double y = box.top - GAP;
    for (uint32_t i = 0; i < ports.count; i += stride) {
        double x = box.left + (i + 0.5) * box.width / ports.count;
        char turned[64];
        snprintf(turned, sizeof turned, "transform=\"rotate(-90 %.1f %.1f)\"", x + 4, y);
        draw_name(out, ports, i, lies_flat ? x : x + 4, y,
                  lies_flat ? "text-anchor=\"middle\"" : turned);
    }
    svg_text(out, box.left + box.width / 2, y - 10 - (lies_flat ? 10 : widest_name(ports)),
             "text-anchor=\"middle\"", "%s", heading);
}

/* Returns how many ports share a row of a heat map, which has at most 128 rows. */
static uint32_t port_axis_per_cell(uint32_t count)
{
    return count ? (count + 127) / 128 : 1;
}

static uint32_t port_axis_cells(uint32_t count)
{
    return (count + port_axis_per_cell(count) - 1) / port_axis_per_cell(count);
}

struct canvas {
    const struct timeline *timeline;
    struct port_axis rows;
    struct tiles_box box;
    double start;     /* the time at the left edge */
    double length;    /* of the time shown */
    double scheduled; /* how much of that the nights and days take */

    struct tiles nights;
    struct tiles idle;
    struct tiles used;
    struct buf names;
    double *shares; /* for the heat map, by row and slice; or NULL */
};

static double time_of(const struct schedule *schedule, size_t first, size_t end)
{
    double time = 0;
    for (size_t day = first; day < end; day++)
        time += (double)schedule->optics.night + (double)schedule->switches[0].days[day].duration;
    return time;
}

static struct canvas lay_out(const struct timeline *timeline)
{
    const struct schedule *schedule = timeline->schedule;
    uint32_t rows = (uint32_t)(timeline->receivers.end - timeline->receivers.first);
    size_t days = timeline->days.end - timeline->days.first;
    struct canvas canvas = {
        .timeline = timeline,
        .rows = {timeline->labels, (uint32_t)timeline->receivers.first, rows},
        .start = time_of(schedule, 0, timeline->days.first),
        .scheduled = time_of(schedule, timeline->days.first, timeline->days.end),
    };
    bool shows_end = timeline->days.end == schedule->switches[0].day_count;
    canvas.length =
        fmax(fmax(canvas.scheduled, shows_end ? (double)schedule->total - canvas.start : 0), 1);
    double left = MARGIN + port_axis_margin(canvas.rows);
    double row_height = fmax(1, fmin(floor(900.0 / MAX(rows, 1)), 28));
    canvas.box = (struct tiles_box){left, BODY_Y, TIMELINE_WIDTH - left - 2 * MARGIN,
                                    MAX(rows, 1) * row_height};
    if (days > DAYS_MAX || rows > ROWS_MAX || days * rows > CIRCUITS_MAX) {
        canvas.shares = mem_array(double, (size_t)port_axis_cells(rows) * SLICES);
        canvas.box.width -= HEAT_KEY_WIDTH - MARGIN;
        canvas.box.height = fmax(160, fmin(canvas.box.height, 512));
    }
    return canvas;
}

static double x_of(const struct canvas *canvas, double time)
{
    return canvas->box.left + time / canvas->length * canvas->box.width;
}

static struct tiles_box column_at(const struct canvas *canvas, double time, int64_t duration)
{
    return (struct tiles_box){x_of(canvas, time), canvas->box.top,
                              (double)duration / canvas->length * canvas->box.width,
                              canvas->box.height};
}

/* With more senders than colours, neighbours share one. */
static uint32_t senders_per_colour(const struct canvas *canvas)
{
    return (canvas->timeline->schedule->ports + TILES_COLOURS_MAX - 1) / TILES_COLOURS_MAX;
}

static void name_sender(struct canvas *canvas, uint32_t sender, struct tiles_box box)
{
    AUTO_FREE char *name = port_axis_name(canvas->rows.labels, sender);
    if (box.height >= 11 && fmin(svg_text_width(name), NAME_ROOM) + 2 <= box.width)
        svg_fitted_text(&canvas->names, box.left + box.width / 2, box.top + box.height / 2 + 4,
                        NAME_ROOM, "", name);
}

static void add_circuit(struct canvas *canvas, uint32_t row, uint32_t sender, double time,
                        int64_t duration, int64_t busy)
{
    struct tiles_box box = column_at(canvas, time, duration);
    double pitch = box.height / canvas->rows.count;
    double gap = pitch >= 20 ? 1 : pitch >= 6 ? 0.5 : 0;
    box.top += row * pitch + gap;
    box.height = pitch - 2 * gap;
    name_sender(canvas, sender, box);
    size_t colour = sender / senders_per_colour(canvas);
    if (busy < duration)
        tiles_add(&canvas->idle, colour, box);
    box.width = column_at(canvas, time, busy).width;
    if (busy)
        tiles_add(&canvas->used, colour, box);
}

static void add_share(struct canvas *canvas, uint32_t row, double time, int64_t busy)
{
    uint32_t per_cell = port_axis_per_cell(canvas->rows.count);
    uint32_t sharers = MIN(per_cell, canvas->rows.count - row / per_cell * per_cell);
    double *shares = &canvas->shares[(size_t)(row / per_cell) * SLICES];
    double from = time / canvas->length * SLICES;
    double to = fmin((time + (double)busy) / canvas->length * SLICES, SLICES);
    for (int slice = (int)from; slice < to; slice++)
        shares[slice] += (fmin(to, slice + 1) - fmax(from, slice)) / sharers;
}

/* `time` is the start of the day's night. `busy` is NULL if the demand is unknown. */
static void add_day(struct canvas *canvas, const struct schedule_day *day, double time,
                    const int64_t *busy)
{
    int64_t night = canvas->timeline->schedule->optics.night;
    if (night && !canvas->shares)
        tiles_add(&canvas->nights, 0, column_at(canvas, time, night));
    time += (double)night;
    for (uint32_t row = 0; row < canvas->rows.count; row++) {
        uint32_t receiver = canvas->rows.first + row;
        int64_t used = busy ? busy[receiver] : day->duration;
        if (day->from[receiver] < 0)
            continue;
        if (canvas->shares)
            add_share(canvas, row, time, used);
        else
            add_circuit(canvas, row, (uint32_t)day->from[receiver], time, day->duration, used);
    }
}

/* The days before the shown range are replayed too, since they serve part of the demand. */
static void add_days(struct canvas *canvas)
{
    const struct timeline *timeline = canvas->timeline;
    const struct schedule *schedule = timeline->schedule;
    AUTO(served_bytes_free) struct served_bytes served = {0};
    if (timeline->demand)
        served = served_bytes_create(timeline->demand, &schedule->optics);
    double time = 0;
    for (size_t day = 0; day < timeline->days.end; day++) {
        const int64_t *busy = timeline->demand
                                  ? served_bytes_run_day(&served, &schedule->switches[0].days[day])
                                  : NULL;
        if (day < timeline->days.first)
            continue;
        add_day(canvas, &schedule->switches[0].days[day], time, busy);
        time += time_of(schedule, day, day + 1);
    }
}

static void draw_circuits(struct buf *out, struct canvas *canvas)
{
    tiles_finish(&canvas->idle, colours, PALE, out);
    tiles_finish(&canvas->used, colours, "", out);
    tiles_finish(&canvas->nights, (const char *[]){NIGHT_COLOUR}, "", out);
    buf_printf(out, "<g text-anchor=\"middle\" font-size=\"11\">\n%s</g>\n",
               buf_text(&canvas->names));
    buf_free(&canvas->names);
    tiles_draw_one(out, canvas->box, "none", "stroke=\"#888\"");
    static const char tail[] = "packet switch only";
    if (canvas->timeline->schedule->optics.packet_rate &&
        x_of(canvas, canvas->length) - x_of(canvas, canvas->scheduled) > svg_text_width(tail))
        svg_text(out, x_of(canvas, (canvas->scheduled + canvas->length) / 2),
                 canvas->box.top + canvas->box.height / 2 + 4, "text-anchor=\"middle\"", tail);
}

static void draw_shares(struct buf *out, struct canvas *canvas)
{
    size_t rows = port_axis_cells(canvas->rows.count);
    for (size_t i = 0; i < rows * SLICES; i++) /* rounding must not stretch the key */
        canvas->shares[i] = fmin(canvas->shares[i], 1);
    heat_draw(
        out,
        &(struct heat){rows, SLICES, canvas->shares, UNIT_SHARE,
                       canvas->timeline->demand ? "time with traffic" : "time with a circuit"},
        canvas->box);
}

static double draw_time_axis(struct buf *out, const struct canvas *canvas)
{
    double bottom = canvas->box.top + canvas->box.height;
    struct axis axis = {.unit = UNIT_SECONDS, .scale = AXIS_LINEAR};
    axis_include(&axis, 0);
    axis_include(&axis, canvas->length / SECOND);
    axis_fit(&axis, AXIS_TICKS_MAX);
    for (const struct axis_tick *tick = axis.ticks; tick < axis.ticks + axis.tick_count; tick++) {
        double x = x_of(canvas, tick->value * SECOND);
        if (x > x_of(canvas, canvas->length) + 0.5)
            break;
        buf_printf(out, "<path stroke=\"#888\" d=\"M%.1f %.1fv5\"/>\n", x, bottom);
        svg_text(out, x, bottom + 18, "text-anchor=\"middle\"", "%s", tick->label.text);
    }
    if (!canvas->timeline->days.first)
        return bottom + 18;
    svg_text(out, x_of(canvas, canvas->length / 2), bottom + 36, "text-anchor=\"middle\"",
             "time since the night before day %zu began, at %s", canvas->timeline->days.first,
             unit_format_to(canvas->start / SECOND, UNIT_SECONDS, 6).text);
    return bottom + 36;
}

struct cursor {
    double left;
    double x;
    double y;
};

static void draw_entry(struct buf *out, struct cursor *at, const char *colour,
                       const char *attributes, const char *text)
{
    double room = 2 * NAME_ROOM;
    double width = SWATCH + 5 + fmin(svg_text_width(text), room);
    if (at->x + width > TIMELINE_WIDTH - MARGIN)
        *at = (struct cursor){at->left, at->left, at->y + LINE_HEIGHT};
    tiles_draw_one(out, (struct tiles_box){at->x, at->y - 10, SWATCH, SWATCH}, colour, attributes);
    svg_fitted_text(out, at->x + SWATCH + 5, at->y, room, "", text);
    at->x += width + 14;
}

static double draw_legend(struct buf *out, const struct canvas *canvas, double y)
{
    uint32_t ports = canvas->timeline->schedule->ports;
    uint32_t step = senders_per_colour(canvas);
    struct cursor at = {canvas->box.left + 56, canvas->box.left + 56, y};
    svg_text(out, canvas->box.left, y, "", "sender");
    for (uint32_t port = 0; port < ports; port += step) {
        uint32_t end = MIN(port + step, ports);
        AUTO_FREE char *first = port_axis_name(canvas->rows.labels, port);
        AUTO_FREE char *last = port_axis_name(canvas->rows.labels, end - 1);
        AUTO_FREE char *both = svg_text_width(first) + svg_text_width(last) < 1.8 * NAME_ROOM
                                   ? mem_printf("%s – %s", first, last)
                                   : mem_printf("%s and the next %u", first, end - port - 1);
        draw_entry(out, &at, colours[port / step], "", end - port > 1 ? both : first);
    }
    at = (struct cursor){at.left, at.left, at.y + LINE_HEIGHT};
    draw_entry(out, &at, NIGHT_COLOUR, "", "night");
    if (canvas->timeline->demand)
        draw_entry(out, &at, colours[0], PALE, "pale: a circuit without traffic");
    return at.y;
}

/* Returns the y at which the drawing ends. */
static double draw_timeline(struct buf *out, const struct timeline *timeline)
{
    struct canvas canvas = lay_out(timeline);
    add_days(&canvas);
    (canvas.shares ? draw_shares : draw_circuits)(out, &canvas);
    port_axis_draw_rows(out, canvas.rows, "receiver", canvas.box);
    double y = draw_time_axis(out, &canvas) + 28;
    if (!canvas.shares)
        return draw_legend(out, &canvas, y);
    svg_text(out, canvas.box.left, y, "",
             "There are too many circuits to draw each. Pick some with --days or --receivers to "
             "see their senders.");
    free(canvas.shares);
    return y;
}

static struct unit_text time_text(int64_t time)
{
    return unit_format_to(clock_seconds(time), UNIT_SECONDS, 4);
}

/* Draws the demand as a heat map, and returns its box. */
static struct tiles_box draw_matrix(struct buf *out, const struct demand *demand,
                                    char *const *labels, double top)
{
    uint32_t per_cell = port_axis_per_cell(demand->ports);
    uint32_t cells = port_axis_cells(demand->ports);
    AUTO_FREE double *sums = mem_array(double, (size_t)cells *cells);
    for (uint32_t sender = 0; sender < demand->ports; sender++)
        for (uint32_t receiver = 0; receiver < demand->ports; receiver++)
            sums[sender / per_cell * cells + receiver / per_cell] +=
                (double)*demand_at(demand, sender, receiver);
    struct port_axis ports = {labels, 0, demand->ports};
    double side = cells ? (double)cells * fmin(56, floor(700 / (double)cells)) : 112;
    double margin = port_axis_margin(ports);
    struct tiles_box box = {MARGIN + margin, top + margin, side, side};
    AUTO_FREE char *label = mem_printf(
        per_cell > 1 ? "bytes in a block of %u by %u ports" : "bytes", per_cell, per_cell);
    heat_draw(out, &(struct heat){cells, cells, sums, UNIT_PLAIN, label}, box);
    port_axis_draw_rows(out, ports, "sender", box);
    port_axis_draw_columns(out, ports, "receiver", box);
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

static void write_page(struct buf *out, const char *title, const struct buf *body, double width,
                       double bottom)
{
    svg_begin(out, width, bottom + MARGIN, title);
    buf_add(out, buf_span(body));
    svg_end(out);
}

void picture_draw_demand(struct buf *out, const struct demand *demand)
{
    AUTO(buf_free) struct buf body = {0};
    struct tiles_box box = draw_matrix(&body, demand, demand->labels, SUBTITLE_Y);
    AUTO_FREE char *title = describe_demand(demand);
    write_page(out, title, &body, fmax(box.left + box.width + HEAT_KEY_WIDTH, DEMAND_WIDTH_MIN),
               box.top + box.height);
}

static void draw_subtitle(struct buf *out, const struct timeline *timeline)
{
    const struct schedule *schedule = timeline->schedule;
    const struct optics *optics = &schedule->optics;
    AUTO(buf_free) struct buf text = {0};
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
    if (timeline->days.end - timeline->days.first < schedule->switches[0].day_count)
        buf_printf(&text, "; showing days %zu to %zu", timeline->days.first,
                   timeline->days.end - 1);
    svg_fitted_text(out, MARGIN, SUBTITLE_Y, TIMELINE_WIDTH - 2 * MARGIN, "fill=\"#555\"",
                    buf_text(&text));
}

void picture_draw_schedule(struct buf *out, const struct timeline *timeline)
{
    const struct schedule *schedule = timeline->schedule;
    AUTO(buf_free) struct buf body = {0};
    draw_subtitle(&body, timeline);
    double bottom = draw_timeline(&body, timeline);
    if (timeline->demand) {
        AUTO_FREE char *heading = describe_demand(timeline->demand);
        svg_text(&body, MARGIN, bottom + 44, "font-size=\"16\" font-weight=\"bold\"", "%s",
                 heading);
        struct tiles_box box = draw_matrix(&body, timeline->demand, timeline->labels, bottom + 64);
        bottom = box.top + box.height;
    }
    AUTO_FREE char *title =
        mem_printf("Schedule: %zu day%s on %u port%s in %s", schedule->switches[0].day_count,
                   plural(schedule->switches[0].day_count), schedule->ports,
                   plural(schedule->ports), time_text(schedule->total).text);
    write_page(out, title, &body, TIMELINE_WIDTH, bottom);
}
