#include "run_list.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "io/escape.h"
#include "sim/baseline.h"
#include "sim/machine.h"
#include "sim/result.h"
#include "sim/result_json.h"
#include "sim/run.h"
#include "sim/scenario.h"
#include "sim/scheduler.h"
#include "study/demand.h"
#include "study/digest.h"
#include "study/size_steps.h"
#include "trace/more_load.h"
#include "workload.h"

/* Returns the scheduler of that number in the sweep, or NULL. */
static const struct scheduler *scheduler_at(const struct run_list *runs, size_t index)
{
    const char *name = grid_value(&runs->scenarios, "scheduler", index);
    return name ? registry_find(name, &(struct error){0}) : NULL;
}

static bool is_chosen(const struct scheduler *scheduler, const void *runs)
{
    size_t index = 0;
    while (scheduler_at(runs, index) && scheduler_at(runs, index) != scheduler)
        index++;
    return scheduler_at(runs, index);
}

/* An option multiplies the runs only of the schedulers that use it. */
static void make_views(struct run_list *runs)
{
    for (struct scenario_arg *arg = runs->args.each; arg < runs->args.each + runs->args.count;
         arg++)
        arg->is_given = grid_value(&runs->scenarios, arg->option->name, 0);
    scenario_args_refuse_unused(&runs->args, is_chosen, runs);
    for (struct scenario scenario = {0};
         (scenario.scheduler = scheduler_at(runs, runs->scheduler_count));) {
        struct grid view = {.is_view = true};
        for (struct scenario_cursor at = {.scenario = &scenario}; scenario_next_option(&at);)
            grid_add_to_view(&view, &runs->scenarios, at.option->name);
        *mem_append(runs->views, runs->scheduler_count) = view;
    }
}

static bool has_all_options(const struct scheduler *scheduler, const struct scenario_args *args)
{
    for (const struct scenario_arg *arg = args->each; arg < args->each + args->count; arg++)
        if (arg->is_given && !registry_has_option(scheduler, arg->option->name))
            return false;
    return true;
}

/* Returns whether a scheduler of the sweep is to run a trace. Whoever sweeps a batch log or the
 * results of a Falcon job wants a size, and has a scheduler. */
static bool suits(const struct run_list *runs, const struct scheduler *scheduler,
                  const struct trace *trace)
{
    if (!runs->is_scheduler_open)
        return true;
    const struct scheduler *usual = scenario_default_scheduler(&trace->shape);
    bool suffices = has_all_options(usual, &runs->args);
    if (suffices && (trace->shape.is_batch_log || strcmp(trace->origin.format, "falcon") == 0))
        return scheduler == usual;
    return scheduler == usual || !(scheduler->abilities & CAN_BACKFILL) ||
           (!suffices && has_all_options(scheduler, &runs->args));
}

char **run_list_parse(struct run_list *runs, struct options_list *list, const char *intro, int argc,
                      char **argv)
{
    size_t first = list->count;
    scenario_args_add(&runs->args, list, 0);
    grid_start(&runs->scenarios, list, first);
    first = list->count;
    trace_source_start(&runs->trial_source, list);
    grid_start(&runs->sources, list, first);
    grid_complete_flags(&runs->scenarios, argv);
    grid_complete_flags(&runs->sources, argv);
    char **paths =
        command_line_parse(&(struct command_line){intro, list->entries, false}, argc, argv);
    struct error none;
    bool chosen = grid_value(&runs->scenarios, "scheduler", 0);
    /* Schedulers with decide() answer other questions, and some are slow, so they are opt-in. */
    for (size_t i = 0; !chosen && registry_at(i); i++)
        if (!registry_at(i)->decide)
            grid_add(&runs->scenarios, "scheduler", registry_at(i)->name, &none);
    make_views(runs);
    runs->is_scheduler_open = !chosen;
    return paths;
}

void run_list_free(struct run_list *runs)
{
    workload_free_all(runs->workloads);
    for (size_t i = 0; i < runs->run_count; i++) {
        free(runs->runs[i].line);
        free(runs->runs[i].refusal);
    }
    free(runs->runs);
    for (size_t i = 0; i < runs->search_count; i++) {
        free(runs->searches[i].models);
        size_search_free(&runs->searches[i].sizes);
    }
    free(runs->searches);
    free(runs->baselines);
    buf_free(&runs->warnings);
    for (size_t i = 0; i < runs->scheduler_count; i++)
        grid_free(&runs->views[i]);
    free(runs->views);
    scenario_args_free(&runs->args);
    grid_free(&runs->scenarios);
    grid_free(&runs->sources);
    strmap_free(&runs->ids);
    strmap_free(&runs->search_numbers);
    strmap_free(&runs->baseline_numbers);
    json_decref(runs->reasons);
}

/* Notes why a run is left out. Schedulers that have the same reason share one warning. */
static void note_refusal(struct run_list *runs, const struct run_list_run *run, const char *reason)
{
    const char *name = run->scenario.scheduler->name;
    bool is_its_own = span_starts_with(span_of(reason), name);
    AUTO_FREE char *key = mem_printf("%s: left out: \n%s", run->workload->label,
                                     reason + (is_its_own ? strlen(name) : 0));
    if (!json_object_get(runs->reasons, key))
        json_object_set_new_nocheck(runs->reasons, key, json_object());
    if (is_its_own)
        json_object_set(json_object_get(runs->reasons, key), name, json_null());
}

static void note_assumption(struct run_list *runs, const struct run_list_run *run)
{
    AUTO(buf_free)
    struct buf all = scenario_assumptions(&run->scenario, &run->workload->trace->shape);
    for (struct span rest = buf_span(&all), warning; words_next(&rest, &warning);) {
        AUTO_FREE char *key = mem_printf("%s: \n%s", run->workload->label, warning.data);
        json_object_set_new_nocheck(runs->reasons, key, json_object());
    }
}

static void warn_of_refusals(struct run_list *runs)
{
    const char *key = NULL;
    json_t *names = NULL;
    json_object_foreach (runs->reasons, key, names) {
        const char *gap = strchr(key, '\n');
        AUTO(buf_free) struct buf line = {0};
        buf_add(&line, (struct span){key, (size_t)(gap - key)});
        size_t left = json_object_size(names);
        for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at), left--)
            buf_printf(&line, "%s%s", json_object_iter_key(at),
                       left > 2   ? ", "
                       : left > 1 ? " and "
                                  : "");
        buf_add_text(&line, gap + 1);
        program_warn("%s", buf_text(&line));
        words_add(&runs->warnings, buf_span(&line));
    }
    json_object_clear(runs->reasons);
}

void run_list_warn_of_late_refusals(struct run_list *runs)
{
    for (size_t i = 0; i < runs->run_count; i++) {
        const struct run_list_run *run = &runs->runs[i];
        if (!run->refusal)
            continue;
        AUTO_FREE char *reason =
            mem_printf("%s, as %s", run->scenario.scheduler->name, run->refusal);
        note_refusal(runs, run, reason);
    }
    warn_of_refusals(runs);
}

bool run_list_add(struct run_list *runs, struct run_list_run run, struct error *error)
{
    uint64_t digest = run.files;
    digest_scenario(&digest, &run.scenario);
    snprintf(run.id, sizeof run.id, "%016" PRIx64 "-%016" PRIx64 "-%016" PRIx64, run.workload->name,
             run.workload->content, digest);
    uint32_t count = (uint32_t)runs->run_count;
    if (*strmap_add(&runs->ids, span_of(run.id), count) == count)
        *mem_append(runs->runs, runs->run_count) = run;
    return count < GRID_CELLS_MAX || error_input(error, "there are over %d runs", GRID_CELLS_MAX);
}

/* Fails with STATUS_NO if the run is only to be left out, and notes why. */
static bool check_run(struct run_list *runs, const struct run_list_run *run, struct error *error)
{
    bool valid = scenario_check(&run->scenario, &run->workload->trace->shape, error);
    if (valid)
        note_assumption(runs, run);
    else if (error->status == STATUS_NO)
        note_refusal(runs, run, error->text);
    return valid;
}

static struct size_steps_demand demand_of(const struct run_list_run *run)
{
    struct workload *first = run->workload->first_of_family;
    const struct scenario *scenario = &run->scenario;
    bool is_matched = scenario_matches_needs(scenario, &run->workload->trace->shape);
    AUTO_FREE char *options = mem_printf(
        "%s %d %d %u %g %u", scenario->storage.text, (int)scenario->cpus,
        (scenario->scheduler->abilities & CAN_BACKFILL) != 0,
        is_matched || run->baseline ? scenario->slots : 0, scenario->memory, scenario->gpus);
    uint64_t key = row_hash(span_of(options));
    if (first->demand_key != key)
        first->demand = size_steps_measure(run->workload->trace, scenario);
    first->demand_key = key;
    return first->demand;
}

/* --load and --grow-to are relative to the size, so there is only one with them. */
static bool is_size_open(const struct scenario *scenario)
{
    return !scenario->cluster && !scenario->nodes && scenario->utilization == 0 &&
           !scenario->grow_to && scenario->load == 0;
}

/* Returns how many sizes to try, where 0 stands for the default. */
static size_t choose_sizes(const struct run_list_run *run, uint32_t nodes[SIZE_STEPS_MAX + 1])
{
    const struct scenario *scenario = &run->scenario;
    nodes[0] = scenario->nodes;
    if (scenario->cluster)
        return 1;
    uint32_t least = scenario_least_nodes(scenario, &run->workload->trace->shape);
    if (is_size_open(scenario)) {
        size_t count = size_steps_make(demand_of(run), scenario->slots, least,
                                       SCENARIO_SLOTS_MAX / scenario->slots, nodes);
        return scenario->own_nodes < least ? count
                                           : size_steps_include(nodes, count, scenario->own_nodes);
    }
    if (scenario->load > 0 && !scenario->nodes && !scenario->grow_to && !scenario->own_nodes &&
        scenario->utilization == 0 && least > SCENARIO_NODES)
        nodes[0] = least;
    return 1;
}

static bool add_sizes(struct run_list *runs, struct run_list_run run, struct error *error)
{
    uint32_t nodes[SIZE_STEPS_MAX + 1];
    for (size_t i = 0, count = choose_sizes(&run, nodes); i < count; i++) {
        run.scenario.nodes = nodes[i];
        if (check_run(runs, &run, error) ? !run_list_add(runs, run, error)
                                         : error->status != STATUS_NO)
            return false;
    }
    return true;
}

/* Runs that differ only in their seeds share a search, since an answer is their median. */
static bool add_search(struct run_list *runs, struct run_list_run run, struct error *error)
{
    struct size_search sizes =
        size_steps_search(demand_of(&run), &run.scenario,
                          scenario_least_nodes(&run.scenario, &run.workload->trace->shape));
    run.scenario.nodes = sizes.start;
    if (!check_run(runs, &run, error))
        return error->status == STATUS_NO;
    AUTO_FREE char *key = mem_printf("%" PRIx64 " %s %zu", run.workload->family,
                                     run.scenario.scheduler->name, run.scenario_cell);
    uint32_t number =
        *strmap_add(&runs->search_numbers, span_of(key), (uint32_t)runs->search_count);
    if (number == runs->search_count)
        *mem_append(runs->searches, runs->search_count) = (struct run_list_search){.sizes = sizes};
    struct run_list_search *search = &runs->searches[number];
    search->sizes.least = MAX(search->sizes.least, sizes.least);
    search->sizes.most = MAX(search->sizes.most, sizes.most);
    *mem_append(search->models, search->model_count) = run;
    return true;
}

/* Returns the number of the run's baseline, which is added if it is new. */
static uint32_t find_baseline(struct run_list *runs, const struct run_list_run *run)
{
    struct scenario own = baseline_scenario(&run->scenario, run->workload->trace);
    uint64_t digest = run->files;
    digest_scenario(&digest, &own);
    AUTO_FREE char *key = mem_printf("%" PRIx64 " %" PRIx64, run->workload->name, digest);
    uint32_t number =
        *strmap_add(&runs->baseline_numbers, span_of(key), (uint32_t)runs->baseline_count + 1);
    if (number > runs->baseline_count)
        *mem_append(runs->baselines, runs->baseline_count) = (struct run_list_baseline){0};
    return number;
}

static bool set_option(void *scenario, const char *name, const char *value, struct error *error)
{
    return scenario_set(scenario, name, value, error);
}

static bool add_scenario(struct run_list *runs, struct run_list_run run, struct error *error)
{
    if (!grid_apply(run.options, run.scenario_cell, set_option, &run.scenario, error))
        return false;
    struct scenario_files files = scenario_files(&run.scenario);
    for (const char **path = files.paths; *path; path++)
        if (!digest_file(&run.files, *path, error))
            return false;
    if (!scenario_args_load(&runs->args, &run.scenario, error))
        return false;
    machine_fit(&run.scenario, more_load_original(run.workload->trace));
    run.order = runs->next_order++;
    run.baseline = run.workload->trace->shape.is_batch_log ? find_baseline(runs, &run) : 0;
    bool searches = runs->searching == RUN_LIST_SEARCH_ALL ||
                    (runs->searching == RUN_LIST_SEARCH_LOGS && run.baseline);
    return searches && is_size_open(&run.scenario) ? add_search(runs, run, error)
                                                   : add_sizes(runs, run, error);
}

/* Notes what was assumed of the file and left out of it, for a reader of the page. stderr already
 * has that. */
static void note_reading(struct run_list *runs, const struct workload *workload)
{
    for (struct span rest = buf_span(&workload->trace->origin.notes), note;
         words_next(&rest, &note);) {
        AUTO_FREE char *text = escape_to_name(note);
        buf_printf(&runs->warnings, "%s: %s%c", workload->label, text, 0);
    }
    const struct skip_counts *left_out = &workload->trace->origin.left_out;
    uint64_t rows = 0;
    for (size_t i = 0; i < left_out->count; i++)
        rows += left_out->entries[i].count;
    if (rows)
        buf_printf(&runs->warnings,
                   "%s: %" PRIu64 " of its rows could not be used; `trace-replay stats` says why%c",
                   workload->label, rows, 0);
}

static bool add_source(struct run_list *runs, const char *path, size_t cell, struct error *error)
{
    struct workload *workload = workload_describe(path, &runs->sources, cell);
    uint64_t seed = workload->source.seed;
    bool paced = grid_value(&runs->scenarios, "load", 0);
    if (!(workload = workload_load(&runs->workloads, workload, paced, error)))
        return false;
    if (cell == 0)
        note_reading(runs, workload);
    for (size_t i = 0; i < runs->scheduler_count; i++) {
        if (!suits(runs, scheduler_at(runs, i), workload->trace))
            continue;
        struct run_list_run run = {workload, cell, &runs->views[i],
                                   .scenario = scenario_default(scheduler_at(runs, i))};
        run.scenario.seed = seed;
        for (; run.scenario_cell < grid_size(run.options); run.scenario_cell++)
            if (!add_scenario(runs, run, error))
                return false;
    }
    /* A generated trace is quick to make again, and may be large. */
    if (!path) {
        trace_close(workload->trace);
        workload->trace = NULL;
    }
    return true;
}

/* The traces of a sweep share its goal, so that of batch logs holds only if there is no other. */
static bool choose_searching(struct run_list *runs, char **paths, struct error *error)
{
    for (; runs->searching == RUN_LIST_SEARCH_LOGS && *paths; paths++) {
        const struct workload *workload = workload_load(
            &runs->workloads, workload_describe(*paths, &runs->sources, 0), false, error);
        if (!workload)
            return false;
        if (!workload->trace->shape.is_batch_log)
            runs->searching = RUN_LIST_SEARCH_NONE;
    }
    return true;
}

bool run_list_plan(struct run_list *runs, char **paths, enum run_list_searching searching,
                   struct error *error)
{
    runs->searching = searching;
    size_t cells = 0;
    for (size_t i = 0; i < runs->scheduler_count; i++)
        cells += grid_size(&runs->views[i]);
    if (grid_size(&runs->sources) * cells > GRID_CELLS_MAX)
        return error_input(error, "there are over %d runs", GRID_CELLS_MAX);
    runs->reasons = json_object();
    if (!choose_searching(runs, paths, error))
        return false;
    do {
        for (size_t cell = 0; cell < grid_size(&runs->sources); cell++)
            if (!add_source(runs, *paths, cell, error))
                return false;
    } while (*paths && *++paths);
    warn_of_refusals(runs);
    return runs->run_count || runs->search_count || error_no(error, "nothing is left to run");
}

bool run_list_measure_baseline(const struct run_list_run *run, struct buf *out, struct error *error)
{
    struct result_figures figures;
    result_clear_figures(&figures);
    if (!baseline_measure(&run->scenario, run->workload->trace, &figures, NULL, error))
        return false;
    struct run_list_baseline known = {figures.recorded, figures.baseline, true, true};
    buf_add(out, (struct span){(const char *)&known, sizeof known});
    return true;
}

static bool add_baseline(const struct run_list *runs, const struct run_list_run *run,
                         struct result_figures *figures, struct error *error)
{
    const struct run_list_baseline *shared = &runs->baselines[run->baseline - 1];
    if (!shared->is_known)
        return baseline_measure(&run->scenario, run->workload->trace, figures, NULL, error);
    figures->recorded = shared->recorded;
    figures->baseline = shared->baseline;
    return true;
}

bool run_list_simulate(const struct run_list *runs, const struct run_list_run *run, struct buf *out,
                       struct error *error)
{
    const struct workload *workload = run->workload;
    struct trace *trace =
        workload->trace ? workload->trace : trace_source_open(&workload->source, NULL, true, error);
    run_tune_malloc(run->scenario.scheduler);
    struct result *result = trace ? run_scenario(&run->scenario, trace, NULL, NULL, error) : NULL;
    bool done = result && (!run->baseline || add_baseline(runs, run, &result->figures, error));
    if (done) {
        demand_measure(&run->scenario, trace, &result->figures);
        result->trace_options = &workload->options;
        result->id = run->id;
        result_json_write(out, result);
    }
    result_destroy(result);
    if (trace != workload->trace)
        trace_close(trace);
    return done;
}

void run_list_write_command(struct buf *out, const struct run_list *runs,
                            const struct run_list_run *run)
{
    const char *path = run->workload->path;
    buf_printf(out, "%s sim", program_name());
    grid_write(out, &runs->sources, run->source_cell);
    buf_add_text(out, " --scheduler ");
    escape_shell(out, span_of(run->scenario.scheduler->name));
    grid_write(out, run->options, run->scenario_cell);
    if (run->scenario.nodes && !grid_value(&runs->scenarios, "nodes", 0)) {
        buf_printf(out, " --nodes %u", run->scenario.nodes);
        /* With --nodes, the nodes of a batch log would no longer be its own. */
        if (run->baseline && !run->scenario.has_slots)
            buf_printf(out, " --slots %u", run->scenario.slots);
    }
    buf_add_text(out, " --json");
    if (path) {
        buf_add_text(out, *path == '-' ? " -- " : " ");
        escape_shell(out, span_of(path));
    }
}
