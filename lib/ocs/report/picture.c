#include "ocs/report/picture.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "ocs/check/served_bytes.h"
#include "ocs/plural.h"
#include "ocs/report/port_axis.h"
#include "plot/axis.h"
#include "plot/heat.h"
#include "plot/svg.h"

/* Beyond these, a circuit would be thinner than a pixel or two, or the file large. Circuits are
 * then summed into a heat map. */
enum { DAYS_MAX = 400, ROWS_MAX = 1024, CIRCUITS_MAX = 32768 };

enum { SLICES = 200 }; /* the columns of that heat map */

/* The layout, in pixels. */
enum { TIMELINE_WIDTH = 1100, DEMAND_WIDTH_MIN = 480, SUBTITLE_Y = 50, BODY_Y = 66 };
enum { PANEL_HEIGHT = 900, PANELS_HEIGHT = 1500, PANEL_GAP = 26 }; /* for one switch, and for all */
enum { MARGIN = 24, LINE_HEIGHT = 20, SWATCH = 12 };

/* These are light enough for black text, and neighbours contrast. */
static const char *const colours[TILES_COLOURS_MAX] = {
    "#56a9e3", "#f0a12e", "#3dbf94", "#d98cb8", "#e3d23c", "#ee7350", "#a08cf0", "#93c94e",
    "#3ccbd9", "#c29a6b", "#f2789b", "#7391c2", "#a8a84a", "#cf7be0", "#6fa889", "#ffb3a1"};

#define NIGHT_COLOUR "#50555e"
#define HIDDEN_COLOUR "#e4e4e4"
#define PALE "fill-opacity=\"0.25\""

/* A receiver's circuit, in times from the start of the schedule. It lasts one day, or as many as it
 * stays lit for. */
struct circuit {
    int16_t sender; /* or -1 */
    double start, lit, busy_until, end;
};

struct canvas {
    const struct timeline *timeline;
    struct port_axis rows;
    struct tiles_box box; /* around the panels, of which each switch has one */
    double panel_height;
    double start;     /* the time at the left edge */
    double length;    /* of the time shown */
    double scheduled; /* how much of that the nights and days take */

    struct tiles nights;
    struct tiles hidden; /* days that are not shown, in the time of those of another switch */
    struct tiles idle;
    struct tiles used;
    struct buf names;
    double *shares; /* for the heat map, by row and slice; or NULL */
};

static uint32_t switches_of(const struct canvas *canvas)
{
    return optics_switches(&canvas->timeline->schedule->optics);
}

static bool hides_days(const struct timeline *timeline)
{
    return timeline->days.end - timeline->days.first < schedule_most_days(timeline->schedule);
}

/* Returns when the switch takes the setting of that day, or ends if it has no such day. */
static double time_of(const struct schedule *schedule, const struct schedule_switch *one,
                      size_t day)
{
    double time = 0;
    for (size_t before = 0; before < MIN(day, one->day_count); before++)
        time += (double)schedule_day_span(schedule, &one->days[before]);
    return time;
}

/* Returns whether the circuit of a day that is shown goes on from the day before. */
static bool goes_on(const struct timeline *timeline, const struct schedule_switch *one, size_t day,
                    size_t receiver)
{
    return optics_keeps_lit(&timeline->schedule->optics) && day > timeline->days.first &&
           one->days[day].from[receiver] == one->days[day - 1].from[receiver];
}

/* Returns the most circuits, or idle days between shared nights, that any row shows. */
static size_t count_columns(const struct timeline *timeline, const struct schedule_switch *one)
{
    bool keeps_lit = optics_keeps_lit(&timeline->schedule->optics);
    size_t most = 0;
    for (size_t receiver = timeline->receivers.first;
         receiver < timeline->receivers.end && most <= DAYS_MAX; receiver++) {
        size_t count = 0;
        for (size_t day = timeline->days.first; day < MIN(timeline->days.end, one->day_count);
             day++)
            count += !keeps_lit ||
                     (one->days[day].from[receiver] >= 0 && !goes_on(timeline, one, day, receiver));
        most = MAX(most, count);
    }
    return most;
}

/* Sets the times that the canvas shows. Returns whether there are too many circuits to draw. */
static bool measure(struct canvas *canvas)
{
    const struct timeline *timeline = canvas->timeline;
    const struct schedule *schedule = timeline->schedule;
    double start = INFINITY, end = 0;
    size_t most = 0, all = 0;
    for (const struct schedule_switch *one = schedule->switches;
         one < schedule->switches + switches_of(canvas); one++) {
        if (one->day_count <= timeline->days.first)
            continue;
        start = fmin(start, time_of(schedule, one, timeline->days.first));
        end = fmax(end, time_of(schedule, one, timeline->days.end));
        size_t columns = count_columns(timeline, one);
        most = MAX(most, columns);
        all += columns;
    }
    canvas->start = fmin(start, end);
    canvas->scheduled = end - canvas->start;
    bool shows_end = timeline->days.end == schedule_most_days(schedule);
    canvas->length = fmax(fmax(end, shows_end ? (double)schedule->total : 0) - canvas->start, 1);
    return most > DAYS_MAX || canvas->rows.count * switches_of(canvas) > ROWS_MAX ||
           all * canvas->rows.count > CIRCUITS_MAX;
}

static struct canvas lay_out(const struct timeline *timeline)
{
    uint32_t rows = (uint32_t)(timeline->receivers.end - timeline->receivers.first);
    struct canvas canvas = {.timeline = timeline,
                            .rows = {timeline->labels, (uint32_t)timeline->receivers.first, rows}};
    bool is_crowded = measure(&canvas);
    uint32_t panels = is_crowded ? 1 : switches_of(&canvas);
    double left = MARGIN + port_axis_margin(canvas.rows);
    double room = panels > 1 ? PANELS_HEIGHT : PANEL_HEIGHT;
    canvas.panel_height = MAX(rows, 1) * fmax(1, fmin(floor(room / MAX(rows, 1) / panels), 28));
    canvas.box = (struct tiles_box){left, BODY_Y + (panels > 1 ? PANEL_GAP / 2 : 0),
                                    TIMELINE_WIDTH - left - 2 * MARGIN,
                                    panels * (canvas.panel_height + PANEL_GAP) - PANEL_GAP};
    if (is_crowded) {
        canvas.shares = mem_array(double, (size_t)port_axis_cells(rows) * SLICES);
        canvas.box.width -= HEAT_KEY_WIDTH - MARGIN;
        canvas.box.height = fmax(160, fmin(canvas.box.height, 512));
    }
    return canvas;
}

static struct tiles_box panel_of(const struct canvas *canvas, uint32_t k)
{
    return (struct tiles_box){canvas->box.left,
                              canvas->box.top + k * (canvas->panel_height + PANEL_GAP),
                              canvas->box.width, canvas->panel_height};
}

/* `time` is from the left edge. */
static double x_of(const struct canvas *canvas, double time)
{
    return canvas->box.left + time / canvas->length * canvas->box.width;
}

/* Returns the part of `box` between two times of the schedule. */
static struct tiles_box during(const struct canvas *canvas, struct tiles_box box, double start,
                               double end)
{
    box.left = x_of(canvas, start - canvas->start);
    box.width = (end - start) / canvas->length * canvas->box.width;
    return box;
}

/* With more senders than colours, neighbours share one. */
static uint32_t senders_per_colour(const struct canvas *canvas)
{
    return (canvas->timeline->schedule->ports + TILES_COLOURS_MAX - 1) / TILES_COLOURS_MAX;
}

static void name_sender(struct canvas *canvas, uint32_t sender, struct tiles_box box)
{
    AUTO_FREE char *name = port_axis_name(canvas->rows.labels, sender);
    if (box.height >= 11 && fmin(svg_text_width(name), PORT_AXIS_NAME_ROOM) + 2 <= box.width)
        svg_fitted_text(&canvas->names, box.left + box.width / 2, box.top + box.height / 2 + 4,
                        PORT_AXIS_NAME_ROOM, "", name);
}

static void add_tiles(struct canvas *canvas, struct tiles_box box, uint32_t row,
                      const struct circuit *circuit)
{
    double pitch = box.height / canvas->rows.count;
    double gap = pitch >= 20 ? 1 : pitch >= 6 ? 0.5 : 0;
    box.top += row * pitch + gap;
    box.height = pitch - 2 * gap;
    name_sender(canvas, (uint32_t)circuit->sender, during(canvas, box, circuit->lit, circuit->end));
    size_t colour = (uint32_t)circuit->sender / senders_per_colour(canvas);
    if (circuit->start < circuit->lit)
        tiles_add(&canvas->nights, 0, during(canvas, box, circuit->start, circuit->lit));
    if (circuit->busy_until < circuit->end)
        tiles_add(&canvas->idle, colour, during(canvas, box, circuit->lit, circuit->end));
    if (circuit->busy_until > circuit->lit)
        tiles_add(&canvas->used, colour, during(canvas, box, circuit->lit, circuit->busy_until));
}

static void add_share(struct canvas *canvas, uint32_t row, const struct circuit *circuit)
{
    uint32_t per_cell = port_axis_per_cell(canvas->rows.count);
    uint32_t sharers =
        MIN(per_cell, canvas->rows.count - row / per_cell * per_cell) * switches_of(canvas);
    double *shares = &canvas->shares[(size_t)(row / per_cell) * SLICES];
    double from = (circuit->lit - canvas->start) / canvas->length * SLICES;
    double to = fmin((circuit->busy_until - canvas->start) / canvas->length * SLICES, SLICES);
    for (int slice = (int)from; slice < to; slice++)
        shares[slice] += (fmin(to, slice + 1) - fmax(from, slice)) / sharers;
}

static void add_circuit(struct canvas *canvas, uint32_t k, uint32_t row,
                        const struct circuit *circuit)
{
    if (circuit->sender >= 0 && canvas->shares)
        add_share(canvas, row, circuit);
    else if (circuit->sender >= 0)
        add_tiles(canvas, panel_of(canvas, k), row, circuit);
}

/* Extends the circuit over a day that lasts from `start` to `end`. */
static void extend(struct circuit *circuit, double start, double end,
                   struct served_receiver receiver)
{
    if (receiver.dark_until)
        circuit->busy_until = circuit->lit = start + (double)receiver.dark_until;
    if (receiver.busy_until)
        circuit->busy_until = start + (double)receiver.busy_until;
    circuit->end = end;
}

static void add_hidden(struct canvas *canvas, uint32_t k, double start, double end)
{
    start = fmax(start, canvas->start);
    end = fmin(end, canvas->start + canvas->length);
    if (start < end && !canvas->shares)
        tiles_add(&canvas->hidden, 0, during(canvas, panel_of(canvas, k), start, end));
}

/* The days that are not shown are replayed too, since they serve part of the demand. */
static void add_switch(struct canvas *canvas, struct served_bytes *served, uint32_t k)
{
    const struct timeline *timeline = canvas->timeline;
    const struct schedule_switch *one = &timeline->schedule->switches[k];
    AUTO_FREE struct circuit *circuits = mem_array(struct circuit, canvas->rows.count);
    double end = 0;
    for (size_t day = 0; day < one->day_count; day++) {
        const struct served_receiver *receivers = served_bytes_run_day(served, one, day);
        int64_t span = schedule_day_span(timeline->schedule, &one->days[day]);
        double night = end, start = night + (double)(span - one->days[day].duration);
        end += (double)span;
        if (day < timeline->days.first || day >= timeline->days.end)
            continue;
        if (start > night && !canvas->shares)
            tiles_add(&canvas->nights, 0, during(canvas, panel_of(canvas, k), night, start));
        for (uint32_t row = 0; row < canvas->rows.count; row++) {
            uint32_t receiver = canvas->rows.first + row;
            if (!goes_on(timeline, one, day, receiver))
                circuits[row] =
                    (struct circuit){one->days[day].from[receiver], start, start, start, start};
            extend(&circuits[row], start, end, receivers[receiver]);
            if (!timeline->demand)
                circuits[row].busy_until = end;
            if (day + 1 == MIN(timeline->days.end, one->day_count) ||
                !goes_on(timeline, one, day + 1, receiver))
                add_circuit(canvas, k, row, &circuits[row]);
        }
    }
    add_hidden(canvas, k, 0, time_of(timeline->schedule, one, timeline->days.first));
    add_hidden(canvas, k, time_of(timeline->schedule, one, timeline->days.end), end);
}

static void add_switches(struct canvas *canvas)
{
    const struct timeline *timeline = canvas->timeline;
    struct demand *none = timeline->demand ? NULL : demand_create(timeline->schedule->ports);
    struct served_bytes served =
        served_bytes_create(timeline->demand ?: none, &timeline->schedule->optics);
    for (uint32_t k = 0; k < switches_of(canvas); k++)
        add_switch(canvas, &served, k);
    served_bytes_free(&served);
    demand_destroy(none);
}

static void draw_panel(struct buf *out, const struct canvas *canvas, uint32_t k)
{
    struct tiles_box box = panel_of(canvas, k);
    tiles_draw_one(out, box, "none", "stroke=\"#888\"");
    static const char tail[] = "packet switch only";
    if (canvas->timeline->schedule->optics.packet_rate &&
        x_of(canvas, canvas->length) - x_of(canvas, canvas->scheduled) > svg_text_width(tail))
        svg_text(out, x_of(canvas, (canvas->scheduled + canvas->length) / 2),
                 box.top + box.height / 2 + 4, "text-anchor=\"middle\"", tail);
    if (switches_of(canvas) > 1)
        svg_text(out, box.left, box.top - 6, "", "switch %u", k);
    port_axis_draw_names(out, canvas->rows, box);
}

static void draw_circuits(struct buf *out, struct canvas *canvas)
{
    tiles_finish(&canvas->hidden, (const char *[]){HIDDEN_COLOUR}, "", out);
    tiles_finish(&canvas->idle, colours, PALE, out);
    tiles_finish(&canvas->used, colours, "", out);
    tiles_finish(&canvas->nights, (const char *[]){NIGHT_COLOUR}, "", out);
    buf_printf(out, "<g text-anchor=\"middle\" font-size=\"11\">\n%s</g>\n",
               buf_text(&canvas->names));
    buf_free(&canvas->names);
    for (uint32_t k = 0; k < switches_of(canvas); k++)
        draw_panel(out, canvas, k);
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
    port_axis_draw_names(out, canvas->rows, canvas->box);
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
             "time since %sday %zu %sbegan, at %s",
             optics_keeps_lit(&canvas->timeline->schedule->optics) ? "" : "the night before ",
             canvas->timeline->days.first, switches_of(canvas) > 1 ? "first " : "",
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
    double room = 2 * PORT_AXIS_NAME_ROOM;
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
        AUTO_FREE char *both =
            svg_text_width(first) + svg_text_width(last) < 1.8 * PORT_AXIS_NAME_ROOM
                ? mem_printf("%s – %s", first, last)
                : mem_printf("%s and the next %u", first, end - port - 1);
        draw_entry(out, &at, colours[port / step], "", end - port > 1 ? both : first);
    }
    at = (struct cursor){at.left, at.left, at.y + LINE_HEIGHT};
    draw_entry(out, &at, NIGHT_COLOUR, "", "night");
    if (canvas->timeline->demand)
        draw_entry(out, &at, colours[0], PALE, "pale: a circuit without traffic");
    if (switches_of(canvas) > 1 && hides_days(canvas->timeline))
        draw_entry(out, &at, HIDDEN_COLOUR, "", "other days");
    return at.y;
}

/* Returns the y at which the drawing ends. */
static double draw_timeline(struct buf *out, const struct timeline *timeline)
{
    struct canvas canvas = lay_out(timeline);
    add_switches(&canvas);
    (canvas.shares ? draw_shares : draw_circuits)(out, &canvas);
    port_axis_draw_heading(out, canvas.rows, "receiver", canvas.box);
    double y = draw_time_axis(out, &canvas) + 28;
    if (!canvas.shares)
        return draw_legend(out, &canvas, y);
    svg_text(out, canvas.box.left, y, "",
             "There are too many circuits to draw each%s. Pick some with --days or --receivers to "
             "see their senders.",
             switches_of(&canvas) > 1 ? ", so this is the mean of the switches" : "");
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
    port_axis_draw_names(out, ports, box);
    port_axis_draw_heading(out, ports, "sender", box);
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
    if (optics_keeps_lit(optics))
        buf_add_text(&text, " for circuits that change");
    if (optics->packet_rate)
        buf_printf(&text, "; a packet switch of %sb/s",
                   unit_format(optics->packet_rate, UNIT_PLAIN).text);
    if (optics->multicast)
        buf_add_text(&text, "; multicast");
    if (schedule->lower_bound)
        buf_printf(&text, "; lower bound %s", time_text(schedule->lower_bound).text);
    if (hides_days(timeline))
        buf_printf(&text, "; showing days %zu to %zu%s", timeline->days.first,
                   timeline->days.end - 1, optics_switches(optics) > 1 ? " of each switch" : "");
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
    size_t days = schedule_day_count(schedule);
    uint32_t switches = optics_switches(&schedule->optics);
    AUTO_FREE char *where = switches > 1 ? mem_printf("%u switches of ", switches) : mem_strdup("");
    AUTO_FREE char *title =
        mem_printf("Schedule: %zu day%s on %s%u port%s in %s", days, plural(days), where,
                   schedule->ports, plural(schedule->ports), time_text(schedule->total).text);
    write_page(out, title, &body, TIMELINE_WIDTH, bottom);
}
