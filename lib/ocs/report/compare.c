#include "ocs/report/compare.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "io/json_document.h"
#include "io/text_table.h"
#include "ocs/check/verify.h"
#include "ocs/online/simulator.h"
#include "ocs/plural.h"
#include "ocs/report/run_report.h"
#include "plot/curves.h"

static bool plan_row(struct compare_result *row, const struct demand *demand)
{
    const struct online_settings *settings = &row->settings;
    struct schedule *schedule =
        algo_plan(settings->planner, demand, &settings->optics, settings->progress, &row->error);
    struct verify_result result;
    bool valid = schedule && (verify_schedule(schedule, demand, &result, &row->error) ||
                              error_context(&row->error, "its schedule is invalid"));
    if (valid) {
        row->total = schedule->total;
        row->lower_bound = schedule->lower_bound;
        row->day_count = (int64_t)schedule->day_count;
        row->ratio = (double)MAX(row->total, 1) / (double)MAX(row->lower_bound, 1);
        row->duty_cycle = result.duty_cycle;
        row->utilization = result.utilization;
    }
    schedule_destroy(schedule);
    return valid;
}

bool compare_planners(struct compare_table *table, const struct demand *demand, struct error *error)
{
    bool has_any = false;
    table->ports = demand->ports;
    for (size_t i = 0; i < table->count; i++) {
        struct compare_result *row = &table->rows[i];
        if (row->settings.progress)
            row->settings.progress("comparing", i, table->count);
        row->failed = !plan_row(row, demand);
        has_any |= !row->failed;
        *error = row->error;
    }
    return has_any;
}

bool compare_schedulers(struct compare_table *table, const struct flows *flows, struct error *error)
{
    const struct compare_result *baseline = table->rows;
    table->ports = flows->ports;
    for (size_t i = 0; i < table->count && !baseline->failed; i++) {
        struct compare_result *row = &table->rows[i];
        row->failed = !simulator_run(flows, &row->settings, NULL, &row->sim, &row->error);
        row->speedup = row->sim.makespan > 0 ? baseline->sim.makespan / row->sim.makespan : 1;
    }
    *error = baseline->error;
    return !baseline->failed;
}

struct column {
    const char *heading;
    size_t offset; /* of the figure in a row */
    bool is_integer;
    enum unit unit;
    int digits; /* after the point for a plain number, and significant ones for any other */
    bool is_drawn;
};

#define INTEGER(member) offsetof(struct compare_result, member), true
#define REAL(member) offsetof(struct compare_result, member), false

static const struct column plan_columns[] = {
    {"total", INTEGER(total), UNIT_SECONDS, 4, true},
    {"bound", INTEGER(lower_bound), UNIT_SECONDS, 4, false},
    {"ratio", REAL(ratio), UNIT_PLAIN, 3, true},
    {"days", INTEGER(day_count), UNIT_PLAIN, 0, true},
    {"duty cycle", REAL(duty_cycle), UNIT_SHARE, 3, true},
    {"utilization", REAL(utilization), UNIT_SHARE, 3, false},
    {0},
};

static const struct column sim_columns[] = {
    {"makespan", REAL(sim.makespan), UNIT_SECONDS, 4, false},
    {"speed-up", REAL(speedup), UNIT_PLAIN, 3, true},
    {"mean fct", REAL(sim.fct.mean), UNIT_SECONDS, 3, true},
    {"p50 fct", REAL(sim.fct.p50), UNIT_SECONDS, 3, false},
    {"p99 fct", REAL(sim.fct.p99), UNIT_SECONDS, 3, true},
    {"utilization", REAL(sim.utilization), UNIT_SHARE, 3, false},
    {"longest wait", REAL(sim.longest_wait), UNIT_SECONDS, 3, true},
    {0},
};

/* Returns a time in seconds, and NAN for a run that failed. */
static double figure_of(const struct compare_result *row, const struct column *column)
{
    const void *figure = (const char *)row + column->offset;
    if (row->failed)
        return NAN;
    if (!column->is_integer)
        return *(const double *)figure;
    return (double)*(const int64_t *)figure / (column->unit == UNIT_SECONDS ? SECOND : 1);
}

/* Returns 0 for a packet switch, and for a planner that the user gave no longest day. */
static int64_t day_of(const struct compare_result *row)
{
    const struct optics *optics = &row->settings.optics;
    if (row->settings.algo == ONLINE_PACKET)
        return 0;
    return row->settings.algo == ONLINE_PLANNED ? optics->day : optics_day(optics);
}

static double day_seconds(const struct compare_result *row)
{
    return day_of(row) ? clock_seconds(day_of(row)) : NAN;
}

/* Finds the shortest and the longest day of all rows. Both are NAN if no row has one. */
static void find_days(const struct compare_table *table, double *first, double *last)
{
    *first = *last = NAN;
    for (size_t i = 0; i < table->count; i++) {
        *first = fmin(*first, day_seconds(&table->rows[i]));
        *last = fmax(*last, day_seconds(&table->rows[i]));
    }
}

/* The caller frees the name. */
static char *name_of(const struct compare_result *row)
{
    return row->settings.algo == ONLINE_PACKET
               ? mem_printf("packet %g:1", row->settings.oversubscription)
               : mem_strdup(online_algo_name(&row->settings));
}

static void add_cell(struct buf *line, double figure, enum unit unit, int digits)
{
    if (unit == UNIT_PLAIN && isfinite(figure))
        buf_printf(line, "\t%.*f", digits, figure);
    else
        buf_printf(line, "\t%s", unit_format_to(figure, unit, digits).text);
}

void compare_write_text(struct buf *out, const struct compare_table *table)
{
    const struct column *columns = table->simulates ? sim_columns : plan_columns;
    double first = 0, last = 0;
    find_days(table, &first, &last);
    bool has_days = isfinite(first);
    AUTO(buf_free) struct buf layout = {0};
    AUTO(buf_free) struct buf line = {0};
    buf_add_text(&layout, has_days ? "lr" : "l");
    buf_add_text(&line, has_days ? "algorithm\tday" : "algorithm");
    for (const struct column *column = columns; column->heading; column++) {
        buf_add_byte(&layout, 'r');
        buf_printf(&line, "\t%s", column->heading);
    }
    struct text_table text = {.layout = buf_text(&layout)};
    text_table_add(&text, "%s", buf_text(&line));
    for (const struct compare_result *row = table->rows; row < table->rows + table->count; row++) {
        AUTO_FREE char *name = name_of(row);
        line.size = 0;
        if (has_days)
            add_cell(&line, day_seconds(row), UNIT_SECONDS, 6);
        for (const struct column *column = columns; column->heading; column++)
            add_cell(&line, figure_of(row, column), column->unit, column->digits);
        text_table_add(&text, "%s%s", name, buf_text(&line));
    }
    text_table_finish(&text, out);
}

static json_t *row_to_json(const struct compare_result *row, bool simulates)
{
    json_t *object = json_pack("{ss}", "algo", online_algo_name(&row->settings));
    if (row->failed) {
        json_object_set_new(object, "error", json_string(row->error.text));
    } else if (simulates) {
        run_report_add_simulation(object, &row->settings, &row->sim);
        json_object_set_new(object, "speedup", json_real(row->speedup));
    } else {
        json_object_update_new(
            object, json_pack("{sI sI sf sI sf sf}", "total_ns", (json_int_t)row->total,
                              "lower_bound_ns", (json_int_t)row->lower_bound, "ratio", row->ratio,
                              "day_count", (json_int_t)row->day_count, "duty_cycle",
                              row->duty_cycle, "utilization", row->utilization));
    }
    json_object_set_new(object, "day_ns", day_of(row) ? json_integer(day_of(row)) : json_null());
    return object;
}

void compare_write_json(struct buf *out, const struct compare_table *table)
{
    const struct optics *optics = &table->rows->settings.optics;
    json_t *results = json_array();
    for (size_t i = 0; i < table->count; i++)
        json_array_append_new(results, row_to_json(&table->rows[i], table->simulates));
    json_auto_t *document =
        json_pack("{ss ss si sI sI sI sb so}", "format", "ocs-compare/1", "mode",
                  table->simulates ? "sim" : "plan", "ports", table->ports, "rate_bps",
                  llround(optics->rate), "night_ns", (json_int_t)optics->night, "packet_rate_bps",
                  llround(optics->packet_rate), "multicast", optics->multicast, "results", results);
    json_document_write(out, document);
}

static void add_point(struct curves *curves, const char *name, double x, double y)
{
    curves_add_point(curves, name, (struct curves_point){.x = x, .y = y, .low = y, .high = y});
}

/* In a sweep over the day's length, a row without a day becomes a level line. */
static void draw_panel(struct curves *curves, const struct compare_table *table,
                       const struct column *column)
{
    double first = 0, last = 0;
    find_days(table, &first, &last);
    bool sweeps = first < last;
    curves_add_panel(curves,
                     &(struct curves_panel){.x = {sweeps ? "day" : NULL, UNIT_SECONDS},
                                            .y = {column->heading, column->unit},
                                            .style = sweeps ? CURVES_LINES : CURVES_POINTS});
    for (const struct compare_result *row = table->rows; row < table->rows + table->count; row++) {
        AUTO_FREE char *name = name_of(row);
        double figure = figure_of(row, column);
        if (!sweeps) {
            add_point(curves, name, curves_place(curves, name), figure);
        } else if (day_of(row)) {
            add_point(curves, name, day_seconds(row), figure);
        } else {
            add_point(curves, name, first, figure);
            add_point(curves, name, last, figure);
        }
    }
}

void compare_write_svg(struct buf *out, const struct compare_table *table)
{
    const struct optics *optics = &table->rows->settings.optics;
    AUTO_FREE char *title =
        mem_printf("%s compared on %u port%s at %sb/s, with nights of %s",
                   table->simulates ? "Schedulers" : "Planners", table->ports, plural(table->ports),
                   unit_format(round(optics->rate), UNIT_PLAIN).text,
                   unit_format(clock_seconds(optics->night), UNIT_SECONDS).text);
    struct curves *curves = curves_create(title);
    const struct column *columns = table->simulates ? sim_columns : plan_columns;
    for (const struct column *column = columns; column->heading; column++)
        if (column->is_drawn)
            draw_panel(curves, table, column);
    curves_finish(curves, 2, out);
}
