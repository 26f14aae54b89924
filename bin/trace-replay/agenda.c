#include "agenda.h"

#include <inttypes.h>
#include <string.h>

#include "base/mem.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "io/escape.h"
#include "io/json_document.h"
#include "sim/allocator.h"
#include "sim/frame.h"
#include "sim/roll.h"
#include "sim/study/digest.h"

char **agenda_parse(struct agenda *agenda, struct options_list *list, const char *intro, int argc,
                    char **argv)
{
    size_t first = list->count;
    scenario_start(&agenda->trial_scenario, list);
    agenda->scenarios = grid_create(list, first);
    first = list->count;
    agenda->trial_source = trace_source_create(list);
    agenda->sources = grid_create(list, first);
    grid_complete_flags(agenda->scenarios, argv);
    grid_complete_flags(agenda->sources, argv);
    char **paths =
        command_line_parse(&(struct command_line){intro, list->entries, false}, argc, argv);
    struct error none;
    bool chosen = grid_value(agenda->scenarios, "scheduler", 0);
    /* Those that decide for the whole cluster answer other questions, and some are slow. */
    for (size_t i = 0; !chosen && roll_at(i); i++)
        if (!roll_at(i)->decide)
            grid_add(agenda->scenarios, "scheduler", roll_at(i)->name, &none);
    return paths;
}

void agenda_free(struct agenda *agenda)
{
    workload_free_all(agenda->workloads);
    for (size_t i = 0; i < agenda->run_count; i++)
        free(agenda->runs[i].refusal);
    free(agenda->runs);
    buf_free(&agenda->warnings);
    grid_destroy(agenda->scenarios);
    grid_destroy(agenda->sources);
    trace_source_destroy(agenda->trial_source);
    strmap_free(&agenda->ids);
    json_decref(agenda->reasons);
}

/* The schedulers that have one reason share a line. */
static void refuse(struct agenda *agenda, const struct agenda_run *run, const char *reason)
{
    const char *name = run->scenario.scheduler->name;
    bool is_its_own = span_starts_with(span_of(reason), name);
    char *key = mem_printf("%s: left out: \n%s", run->workload->label,
                           reason + (is_its_own ? strlen(name) : 0));
    if (!json_object_get(agenda->reasons, key))
        json_object_set_new_nocheck(agenda->reasons, key, json_object());
    if (is_its_own)
        json_object_set(json_object_get(agenda->reasons, key), name, json_null());
    free(key);
}

static void tell_refusals(struct agenda *agenda)
{
    const char *key = NULL;
    json_t *names = NULL;
    json_object_foreach (agenda->reasons, key, names) {
        const char *gap = strchr(key, '\n');
        struct buf line = {0};
        buf_add(&line, (struct span){key, (size_t)(gap - key)});
        size_t left = json_object_size(names);
        for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at), left--)
            buf_printf(&line, "%s%s", json_object_iter_key(at),
                       left > 2   ? ", "
                       : left > 1 ? " and "
                                  : "");
        buf_add_text(&line, gap + 1);
        program_warn("%s", buf_text(&line));
        words_add(&agenda->warnings, buf_span(&line));
        buf_free(&line);
    }
    json_object_clear(agenda->reasons);
}

void agenda_tell_late_refusals(struct agenda *agenda)
{
    for (size_t i = 0; i < agenda->run_count; i++) {
        const struct agenda_run *run = &agenda->runs[i];
        if (!run->refusal)
            continue;
        char *reason = mem_printf("%s, as %s", run->scenario.scheduler->name, run->refusal);
        refuse(agenda, run, reason);
        free(reason);
    }
    tell_refusals(agenda);
}

/* `digest` is of what the scenario's own members do not show. */
static bool add_run(struct agenda *agenda, struct agenda_run run, uint64_t digest,
                    struct error *error)
{
    const struct scenario *scenario = &run.scenario;
    if (!scenario_check(scenario, trace_shape(run.workload->trace), error)) {
        if (error->status == STATUS_NO)
            refuse(agenda, &run, error->text);
        return error->status == STATUS_NO;
    }
    json_t *head = scenario_result_head(scenario, "sim", scenario->scheduler->name, "");
    json_object_update_new(
        head, json_pack("{si si}", "nodes", scenario->nodes, "slots", scenario->slots));
    digest_json(&digest, head);
    json_decref(head);
    snprintf(run.id, sizeof run.id, "%016" PRIx64 "-%016" PRIx64 "-%016" PRIx64, run.workload->name,
             run.workload->content, digest);
    uint32_t count = (uint32_t)agenda->run_count;
    if (*strmap_add(&agenda->ids, span_of(run.id), count) == count)
        *mem_append(agenda->runs, agenda->run_count) = run;
    return count < GRID_CELLS_MAX || error_input(error, "there are over %d runs", GRID_CELLS_MAX);
}

/* The scenario's storage delays have been found valid. */
static struct ladder_demand demand_of(const struct agenda_run *run)
{
    struct workload *eldest = run->workload->eldest;
    bool one_cpu = run->scenario.cpus == CPUS_ONE;
    uint64_t key = random_mix(row_hash(span_of(run->scenario.storage)) + one_cpu) | 1;
    struct error unused;
    struct distribution *misses =
        eldest->demand_key == key ? NULL : distribution_parse(run->scenario.storage, &unused);
    if (misses) {
        eldest->demand = ladder_measure(run->workload->trace, one_cpu, misses);
        eldest->demand_key = key;
    }
    distribution_destroy(misses);
    return eldest->demand;
}

/* A load is relative to the cluster, and to grow it, one must know its size. */
static size_t choose_sizes(const struct agenda_run *run, uint32_t nodes[LADDER_RUNGS_MAX])
{
    const struct scenario *scenario = &run->scenario;
    nodes[0] = scenario->nodes;
    if (scenario->site || scenario->nodes || scenario->utilization > 0 || scenario->grow_to)
        return 1;
    uint32_t least = scenario_least_nodes(scenario, trace_shape(run->workload->trace));
    if (scenario->load > 0) {
        nodes[0] = least > SCENARIO_NODES ? least : 0;
        return 1;
    }
    return ladder_make(demand_of(run), scenario->slots, least, SCENARIO_SLOTS_MAX / scenario->slots,
                       nodes);
}

static bool add_scenario(struct agenda *agenda, struct agenda_run run, uint64_t seed,
                         struct error *error)
{
    struct options_list list = {0};
    scenario_start(&run.scenario, &list);
    grid_apply(agenda->scenarios, run.scenario_cell, list.entries);
    free(list.entries);
    run.scenario.seed = seed;
    uint64_t contents = 0;
    bool valid = digest_files(&contents, &run.scenario, error);
    uint32_t nodes[LADDER_RUNGS_MAX];
    size_t count = valid ? choose_sizes(&run, nodes) : 0;
    for (size_t i = 0; valid && i < count; i++) {
        run.scenario.nodes = nodes[i];
        valid = add_run(agenda, run, contents, error);
    }
    return valid;
}

/* The terminal has been told why. Who reads only the page must still know that they are missing. */
static void note_lost_rows(struct agenda *agenda, const struct workload *workload)
{
    const struct skip_counts *left_out = &trace_origin(workload->trace)->left_out;
    uint64_t rows = 0;
    for (size_t i = 0; i < left_out->count; i++)
        rows += left_out->entries[i].count;
    if (rows)
        buf_printf(&agenda->warnings,
                   "%s: %" PRIu64 " of its rows could not be used; `trace-replay stats` says why%c",
                   workload->label, rows, 0);
}

static bool add_source(struct agenda *agenda, const char *path, size_t cell, struct error *error)
{
    struct workload *fresh = workload_describe(path, agenda->sources, cell);
    uint64_t seed = trace_source_seed(fresh->source);
    bool paced = grid_value(agenda->scenarios, "load", 0);
    struct agenda_run run = {workload_load(&agenda->workloads, fresh, paced, error),
                             .source_cell = cell};
    bool valid = run.workload;
    if (valid && cell == 0)
        note_lost_rows(agenda, run.workload);
    for (; valid && run.scenario_cell < grid_size(agenda->scenarios); run.scenario_cell++)
        valid = add_scenario(agenda, run, seed, error);
    if (valid)
        workload_rest(run.workload);
    return valid;
}

bool agenda_plan(struct agenda *agenda, char **paths, struct error *error)
{
    if (grid_size(agenda->sources) * grid_size(agenda->scenarios) > GRID_CELLS_MAX)
        return error_input(error, "there are over %d runs", GRID_CELLS_MAX);
    agenda->reasons = json_object();
    do {
        for (size_t cell = 0; cell < grid_size(agenda->sources); cell++)
            if (!add_source(agenda, *paths, cell, error))
                return false;
    } while (*paths && *++paths);
    tell_refusals(agenda);
    return agenda->run_count || error_no(error, "nothing is left to run");
}

bool agenda_simulate(const struct agenda_run *run, struct buf *out, struct error *error)
{
    const struct workload *workload = run->workload;
    struct trace *trace =
        workload->trace ? workload->trace : trace_source_open(workload->source, NULL, true, error);
    allocator_suit(run->scenario.scheduler);
    json_t *result = trace ? scenario_run(&run->scenario, trace, NULL, error) : NULL;
    if (trace != workload->trace)
        trace_close(trace);
    if (!result)
        return false;
    json_object_update(result, workload->stamp);
    json_object_set_new(result, "id", json_string(run->id));
    json_document_write(out, result);
    json_decref(result);
    return true;
}

void agenda_write_command(struct buf *out, const struct agenda *agenda,
                          const struct agenda_run *run)
{
    const char *path = run->workload->path;
    buf_printf(out, "%s sim", program_name());
    grid_write(out, agenda->sources, run->source_cell);
    grid_write(out, agenda->scenarios, run->scenario_cell);
    if (run->scenario.nodes && !grid_value(agenda->scenarios, "nodes", 0))
        buf_printf(out, " --nodes %u", run->scenario.nodes);
    buf_add_text(out, " --json");
    if (path) {
        buf_add_text(out, *path == '-' ? " -- " : " ");
        escape_shell(out, span_of(path));
    }
}
