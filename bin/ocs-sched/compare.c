#include <string.h>

#include "base/mem.h"
#include "base/range.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "io/file.h"
#include "io/status_line.h"
#include "ocs/report/compare.h"
#include "run_options.h"
#include "traffic.h"
#include "values.h"

static const struct command_usage usage = {
    "Put one traffic through every planner, or with --sim through every scheduler.\n\n"
    "  ocs-sched compare matrix.csv --rate 10G --night 10us\n"
    "  ocs-sched compare flows.csv --sim --oversubscription 40 --day 60us:300us:60us\n\n"
    "Usage: ocs-sched compare TRAFFIC [OPTION]...\n",
    .missing = "no TRAFFIC is given", .operands_max = 1};

struct sweep {
    int64_t *days; /* in rising order */
    size_t count;
};

struct request {
    struct run_options run;
    struct sweep sweep;
    const char *svg_path;
    char **operands;
    struct read_options reading;
    struct compare_table table;
};

static bool add_day(struct sweep *sweep, const char *text, struct error *error)
{
    int64_t day = 0;
    if (!values_set_day(&day, text, error))
        return false;
    size_t at = 0;
    while (at < sweep->count && sweep->days[at] < day)
        at++;
    if (at < sweep->count && sweep->days[at] == day)
        return true;
    sweep->days = mem_grow(sweep->days, sweep->count, sizeof day);
    memmove(&sweep->days[at + 1], &sweep->days[at], (sweep->count++ - at) * sizeof day);
    sweep->days[at] = day;
    return true;
}

static bool add_days(void *sweep, const char *value, struct error *error)
{
    AUTO(buf_free) struct buf words = {0};
    if (!range_expand_list(span_of(value), &words, error))
        return false;
    for (struct span rest = buf_span(&words), word; words_next(&rest, &word);)
        if (!add_day(sweep, word.data, error))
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
static struct online_settings settings_for(const struct request *request, const char *algo,
                                           int64_t day)
{
    struct run_options run = request->run;
    struct online_settings *settings = &run.settings;
    run.algo = algo;
    settings->optics.day = day;
    if (request->table.simulates) {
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

static void add_runs(struct request *request, const char *algo)
{
    for (size_t i = 0; i < request->table.count; i++)
        if (strcmp(online_algo_name(&request->table.rows[i].settings), algo) == 0)
            return;
    size_t days = strcmp(algo, "packet") == 0 ? 0 : request->sweep.count;
    for (size_t i = 0; i < (days ?: 1); i++) {
        struct online_settings settings =
            settings_for(request, algo, days ? request->sweep.days[i] : 0);
        *mem_append(request->table.rows, request->table.count) =
            (struct compare_result){.settings = settings};
    }
}

static void add_all_runs(struct request *request, struct span names)
{
    struct online_settings online = {.algo = ONLINE_PACKET};
    enum online_algo end = names.size ? ONLINE_PACKET + 1 : ONLINE_PLANNED;
    for (; request->table.simulates && online.algo < end; online.algo++)
        add_runs(request, online_algo_name(&online));
    for (enum algo planner = 0; !names.size && planner < ALGO_COUNT; planner++)
        add_runs(request, algo_names[planner]);
    for (struct span name; words_next(&names, &name);)
        add_runs(request, name.data);
}

static void refuse_unused_options(const struct request *request)
{
    const struct online_settings *given = &request->run.settings;
    if (request->table.simulates && given->optics.multicast)
        command_line_fail("--multicast is for plans; with --sim, scft multicasts by itself");
    if (!request->table.simulates && (given->small != RUN_OPTIONS_NO_SIZE || given->control_delay ||
                                      request->run.beta || request->run.oversubscription))
        command_line_fail("--small, --control-delay, --beta and --oversubscription need --sim");
}

static void parse(struct request *request, int argc, char **argv)
{
    struct options_list list = {0};
    AUTO(buf_free) struct buf names = {0};
    const struct options_entry own[] = {
        {"sim", 0, NULL, "simulate, with the packet switch as the baseline", options_set_flag,
         &request->table.simulates},
        {"multicast", 0, NULL, "let receivers share a sender in plans", options_set_flag,
         &request->run.settings.optics.multicast},
        {"svg", 0, "FILE", "also draw the results", options_set_text, &request->svg_path},
        {0},
    };
    options_list_add(&list, own);
    run_options_add(&request->run, &list);
    *options_list_find(&list, "day") = (struct options_entry){
        "day",          0, "LIST", "days to try, as in 60us,90us or 20us:320us:x2", add_days,
        &request->sweep};
    *options_list_find(&list, "algo") = (struct options_entry){
        "algo", 0, "LIST", "only these, as in best,eclipse", add_algos, &names};
    traffic_add_options(&request->reading, &list);
    request->operands = command_parse(&usage, &list, argc, argv);
    if (request->svg_path && file_outputs_clash(request->svg_path, request->run.output_path ?: "-"))
        command_line_fail("--svg and the results go to one file");
    refuse_unused_options(request);
    add_all_runs(request, buf_span(&names));
    unsigned algos = 0;
    for (size_t i = 0; i < request->table.count; i++)
        algos |= 1U << request->table.rows[i].settings.algo;
    run_options_refuse_unused(&request->run, algos);
}

static bool compare(struct request *request, struct error *error)
{
    struct compare_table *table = &request->table;
    const char *path = request->operands[0];
    bool done = false;
    if (table->simulates) {
        struct flows *flows = traffic_read_flows(&request->reading, path, error);
        done = flows && compare_schedulers(table, flows, error);
        flows_destroy(flows);
    } else {
        struct demand *demand = traffic_read_demand(&request->reading, path, error);
        done = demand && compare_planners(table, demand, error);
        demand_destroy(demand);
    }
    status_line_clear();
    for (const struct compare_result *row = table->rows; done && row < table->rows + table->count;
         row++)
        if (row->failed)
            program_warn("%s has no result: %s", online_algo_name(&row->settings), row->error.text);
    return done;
}

static bool run_and_print(struct request *request, struct buf *out, struct error *error)
{
    struct output *svg = NULL;
    if (request->svg_path && !(svg = traffic_open_output(&request->reading, request->operands,
                                                         request->svg_path, error)))
        return false;
    bool done = compare(request, error);
    if (done)
        (request->run.json ? compare_write_json : compare_write_text)(out, &request->table);
    if (done && svg)
        compare_write_svg(output_buffer(svg), &request->table);
    return svg ? output_finish(svg, done, error) : done;
}

bool command_compare(int argc, char **argv, struct error *error)
{
    struct request request = {0};
    parse(&request, argc, argv);
    struct output *output =
        traffic_open_output(&request.reading, request.operands, request.run.output_path, error);
    bool done = output && run_and_print(&request, output_buffer(output), error);
    free(request.table.rows);
    free(request.sweep.days);
    return output_finish(output, done, error);
}
