/* Runs one traffic through several algorithms and day lengths, and reports the results. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/range.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "io/file.h"
#include "io/json_document.h"
#include "io/status_line.h"
#include "io/text_table.h"
#include "ocs/check/verify.h"
#include "ocs/online/simulator.h"
#include "ocs/plural.h"
#include "ocs/report/run_report.h"
#include "plot/curves.h"
#include "run_options.h"
#include "values.h"

static const struct request_usage usage = {
    "Put one traffic through every planner, or with --sim through every scheduler.\n\n"
    "  ocs-sched compare matrix.csv --rate 10G --night 10us\n"
    "  ocs-sched compare flows.csv --sim --oversubscription 40 --day 60us:300us:60us\n\n"
    "Usage: ocs-sched compare TRAFFIC [OPTION]...\n",
    .missing = "no TRAFFIC is given", .operands_max = 1};

/* One run. Of its `settings`, a planner uses only `planner` and `optics`. */
struct compare_result {
    struct online_settings settings;
    bool failed;
    struct error error; /* the reason, if it failed */

    /* The figures of a planner. Times are nanoseconds. */
    int64_t total, lower_bound, day_count;
    double ratio, duty_cycle, utilization;

    /* The figures of a simulation. The speed-up is over the first row. */
    struct simulator_result sim;
    double speedup;
};

struct compare_table {
    struct run_options run;
    int64_t *days; /* those of --day, in rising order */
    size_t day_count;
    const char *svg_path;
    bool simulates;

    uint32_t ports;
    size_t count; /* at least 1 */
    struct compare_result *rows;
};

static bool add_day(struct compare_table *table, const char *text, struct error *error)
{
    int64_t day = 0;
    if (!values_set_day(&day, text, error))
        return false;
    size_t at = 0;
    while (at < table->day_count && table->days[at] < day)
        at++;
    if (at < table->day_count && table->days[at] == day)
        return true;
    table->days = mem_grow(table->days, table->day_count, sizeof day);
    memmove(&table->days[at + 1], &table->days[at], (table->day_count++ - at) * sizeof day);
    table->days[at] = day;
    return true;
}

static bool add_days(void *table, const char *value, struct error *error)
{
    AUTO(buf_free) struct buf words = {0};
    if (!range_expand_list(span_of(value), &words, error))
        return false;
    for (struct span rest = buf_span(&words), word; words_next(&rest, &word);)
        if (!add_day(table, word.data, error))
            return false;
    return words.size || error_input(error, "it needs a day, such as 70us");
}

static bool add_algos(void *names, const char *value, struct error *error)
{
    for (struct span rest = span_of(value), name; span_split(&rest, ',', &name);)
        words_add(names, name);
    return *value || error_input(error, "it needs a name, such as best");
}

/* The default of --small depends on the day, so the options are resolved for each run. */
static struct online_settings settings_for(const struct compare_table *table, const char *algo,
                                           int64_t day)
{
    struct run_options run = table->run;
    struct online_settings *settings = &run.settings;
    run.algo = algo;
    settings->optics.day = day;
    if (table->simulates) {
        run_options_resolve(&run, true);
        return *settings;
    }
    struct error error;
    unsigned planner = 0;
    if (!options_choose(algo_names, algo, &planner, &error))
        command_line_fail("--algo: %s; sim's algorithms need --sim", error.text);
    settings->algo = ONLINE_PLANNED;
    settings->planner = planner;
    return *settings;
}

static bool uses_day(const struct compare_table *table, const char *algo)
{
    struct online_settings settings = settings_for(table, algo, 0);
    return settings.algo == ONLINE_PLANNED ? algo_uses_day(settings.planner, &settings.optics)
                                           : settings.algo != ONLINE_PACKET;
}

static void add_runs(struct compare_table *table, const char *algo)
{
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(online_algo_name(&table->rows[i].settings), algo) == 0)
            return;
    size_t days = uses_day(table, algo) ? table->day_count : 0;
    for (size_t i = 0; i < (days ?: 1); i++) {
        struct online_settings settings = settings_for(table, algo, days ? table->days[i] : 0);
        *mem_append(table->rows, table->count) = (struct compare_result){.settings = settings};
    }
}

static void add_all_runs(struct compare_table *table, struct span names)
{
    struct online_settings online = {.algo = ONLINE_PACKET};
    enum online_algo end = names.size ? ONLINE_PACKET + 1 : ONLINE_PLANNED;
    for (; table->simulates && online.algo < end; online.algo++)
        add_runs(table, online_algo_name(&online));
    for (enum algo planner = 0; !names.size && planner < ALGO_COUNT; planner++)
        add_runs(table, algo_names[planner]);
    for (struct span name; words_next(&names, &name);)
        add_runs(table, name.data);
}

static void refuse_unused_options(const struct compare_table *table)
{
    const struct online_settings *given = &table->run.settings;
    if (table->simulates && given->optics.multicast)
        command_line_fail("--multicast is for plans; with --sim, scft multicasts by itself");
    if (!table->simulates && (given->small != RUN_OPTIONS_NO_SIZE || given->control_delay ||
                              given->window || table->run.beta || table->run.oversubscription))
        command_line_fail(
            "--small, --control-delay, --window, --beta and --oversubscription need --sim");
}

static void parse(struct compare_table *table, struct request *request, int argc, char **argv)
{
    AUTO(buf_free) struct buf names = {0};
    const struct options_entry own[] = {
        {"sim", 0, NULL, "simulate, with the packet switch as the baseline", options_set_flag,
         &table->simulates},
        {"multicast", 0, NULL, "let receivers share a sender in plans", options_set_flag,
         &table->run.settings.optics.multicast},
        {"svg", 0, "FILE", "also draw the results", options_set_text, &table->svg_path},
        {0},
    };
    options_list_add(&request->options, own);
    run_options_add_simulation(&table->run, request);
    *options_list_find(&request->options, "day") = (struct options_entry){
        "day", 0, "LIST", "days to try, as in 60us,90us or 20us:320us:x2", add_days, table};
    *options_list_find(&request->options, "algo") = (struct options_entry){
        "algo", 0, "LIST", "only these, as in best,eclipse", add_algos, &names};
    request_parse(request, &usage, argc, argv);
    if (table->svg_path && file_outputs_clash(table->svg_path, request->output_path ?: "-"))
        command_line_fail("--svg and the results go to one file");
    refuse_unused_options(table);
    add_all_runs(table, buf_span(&names));
    unsigned algos = 0;
    bool has_day = false;
    for (size_t i = 0; i < table->count; i++) {
        algos |= 1U << table->rows[i].settings.algo;
        has_day |= table->rows[i].settings.optics.day > 0;
    }
    if (table->day_count && !has_day && algos & 1U << ONLINE_PLANNED)
        run_options_report_unused_day(&table->run.settings.optics);
    run_options_refuse_unused(&table->run, algos);
}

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
        row->day_count = (int64_t)schedule_day_count(schedule);
        row->ratio = (double)MAX(row->total, 1) / (double)MAX(row->lower_bound, 1);
        row->duty_cycle = result.duty_cycle;
        row->utilization = result.utilization;
    }
    schedule_destroy(schedule);
    return valid;
}

/* Plans and verifies a schedule for each row. Returns false only if every row fails. */
static bool compare_planners(struct compare_table *table, const struct demand *demand,
                             struct error *error)
{
    bool has_any = false;
    table->ports = demand->ports;
    for (size_t i = 0; i < table->count; i++) {
        struct compare_result *row = &table->rows[i];
        status_line_show("comparing", i, table->count);
        row->failed = !plan_row(row, demand);
        has_any |= !row->failed;
        *error = row->error;
    }
    return has_any;
}

/* Simulates each row. Returns false only if the first, which is the baseline, fails. */
static bool compare_schedulers(struct compare_table *table, const struct flows *flows,
                               struct error *error)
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
    bool needs_coflows;
};

#define INTEGER(member) offsetof(struct compare_result, member), true
#define REAL(member) offsetof(struct compare_result, member), false

static const struct column plan_columns[] = {
    {"total", INTEGER(total), UNIT_SECONDS, 4, true, false},
    {"bound", INTEGER(lower_bound), UNIT_SECONDS, 4, false, false},
    {"ratio", REAL(ratio), UNIT_PLAIN, 3, true, false},
    {"days", INTEGER(day_count), UNIT_PLAIN, 0, true, false},
    {"duty cycle", REAL(duty_cycle), UNIT_SHARE, 3, true, false},
    {"utilization", REAL(utilization), UNIT_SHARE, 3, false, false},
    {0},
};

static const struct column sim_columns[] = {
    {"makespan", REAL(sim.makespan), UNIT_SECONDS, 4, false, false},
    {"speed-up", REAL(speedup), UNIT_PLAIN, 3, true, false},
    {"mean fct", REAL(sim.fct.mean), UNIT_SECONDS, 3, true, false},
    {"p50 fct", REAL(sim.fct.p50), UNIT_SECONDS, 3, false, false},
    {"p99 fct", REAL(sim.fct.p99), UNIT_SECONDS, 3, true, false},
    {"mean cct", REAL(sim.cct.mean), UNIT_SECONDS, 3, true, true},
    {"p99 cct", REAL(sim.cct.p99), UNIT_SECONDS, 3, true, true},
    {"utilization", REAL(sim.utilization), UNIT_SHARE, 3, false, false},
    {"longest wait", REAL(sim.longest_wait), UNIT_SECONDS, 3, true, false},
    {0},
};

/* Returns the column after `last`, or the first if that is NULL, or NULL at the end. */
static const struct column *next_column(const struct compare_table *table,
                                        const struct column *last)
{
    const struct column *column = last ? last + 1 : table->simulates ? sim_columns : plan_columns;
    while (column->needs_coflows && !table->rows->sim.coflows)
        column++;
    return column->heading ? column : NULL;
}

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

static void write_text(struct buf *out, const struct compare_table *table)
{
    double first = 0, last = 0;
    find_days(table, &first, &last);
    bool has_days = isfinite(first);
    AUTO(buf_free) struct buf layout = {0};
    AUTO(buf_free) struct buf line = {0};
    buf_add_text(&layout, has_days ? "lr" : "l");
    buf_add_text(&line, has_days ? "algorithm\tday" : "algorithm");
    for (const struct column *column = NULL; (column = next_column(table, column));) {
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
        for (const struct column *column = NULL; (column = next_column(table, column));)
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

static void write_json(struct buf *out, const struct compare_table *table)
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
    json_object_set_new(document, "switches", json_integer(optics_switches(optics)));
    json_object_set_new(document, "reconfigure", json_string(optics_reconfigure_name(optics)));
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

/* Plots the main figures against the day's length, or by algorithm if there is only one length. */
static void write_svg(struct buf *out, const struct compare_table *table)
{
    const struct optics *optics = &table->rows->settings.optics;
    AUTO_FREE char *links =
        optics_switches(optics) > 1 ? mem_printf("%u x ", optics->switches) : mem_strdup("");
    AUTO_FREE char *title =
        mem_printf("%s compared on %u port%s at %s%sb/s, with nights of %s",
                   table->simulates ? "Schedulers" : "Planners", table->ports, plural(table->ports),
                   links, unit_format(round(optics->rate), UNIT_PLAIN).text,
                   unit_format(clock_seconds(optics->night), UNIT_SECONDS).text);
    struct curves *curves = curves_create(title);
    for (const struct column *column = NULL; (column = next_column(table, column));)
        if (column->is_drawn)
            draw_panel(curves, table, column);
    curves_finish(curves, 2, out);
}

static bool compare(struct compare_table *table, struct request *request, struct error *error)
{
    const char *path = request->operands[0];
    bool done = table->simulates ? request_read_flows(request, path, error) &&
                                       compare_schedulers(table, request->flows, error)
                                 : request_read_demand(request, path, error) &&
                                       compare_planners(table, request->demand, error);
    status_line_clear();
    for (const struct compare_result *row = table->rows; done && row < table->rows + table->count;
         row++)
        if (row->failed)
            program_warn("%s has no result: %s", online_algo_name(&row->settings), row->error.text);
    return done;
}

bool command_compare(int argc, char **argv, struct request *request, struct error *error)
{
    struct compare_table table = {0};
    parse(&table, request, argc, argv);
    struct output *svg = NULL;
    bool done = request_open_output(request, error) &&
                (!table.svg_path || (svg = request_open(request, table.svg_path, error))) &&
                compare(&table, request, error);
    if (done)
        (request->json ? write_json : write_text)(output_buffer(request->output), &table);
    if (done && svg)
        write_svg(output_buffer(svg), &table);
    free(table.rows);
    free(table.days);
    return svg ? output_finish(svg, done, error) : done;
}
