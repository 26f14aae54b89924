#include "agenda.h"

#include <inttypes.h>
#include <string.h>

#include "base/document.h"
#include "base/escape.h"
#include "base/mem.h"
#include "base/program.h"
#include "base/words.h"
#include "sim/frame.h"
#include "sim/study/digest.h"
#include "sim/study/ladder.h"
#include "sim/study/typed.h"
#include "source.h"

/* The options of a generated trace say the rest. This only notices a change in the generator. */
enum { GENERATED_TASKS_DIGESTED = 1000 };

struct agenda_input {
    struct agenda_input *next;
    const char *path; /* NULL for the generator */
    struct source *source;
    json_t *stamp;       /* its options, to add to a result */
    struct trace *trace; /* a generator is quick to make and may be large, so it is not kept */
    uint64_t family;     /* a hash of the path and the options */
    uint64_t name;       /* and of the seed, if the trace depends on that */
    uint64_t content;
    struct agenda_input *eldest;     /* of the family, whose sizes of cluster all share */
    struct ladder_demand demands[2]; /* by whether a task takes one slot; 0 until measured */
};

char **agenda_parse(struct agenda *agenda, struct options_list *list, const char *intro, int argc,
                    char **argv)
{
    size_t first = list->count;
    scenario_start(&agenda->trial_scenario, list);
    agenda->scenarios = grid_create(list, first);
    first = list->count;
    agenda->trial_source = source_create(list);
    agenda->sources = grid_create(list, first);
    grid_complete_flags(agenda->scenarios, argv);
    grid_complete_flags(agenda->sources, argv);
    char **paths = options_parse(&(struct options){intro, list->entries, false}, argc, argv);
    struct error none;
    bool chosen = grid_value(agenda->scenarios, "scheduler", 0);
    for (size_t i = 0; !chosen && scenario_scheduler_name(i); i++)
        grid_add(agenda->scenarios, "scheduler", scenario_scheduler_name(i), &none);
    return paths;
}

static void free_input(struct agenda_input *input)
{
    trace_close(input->trace);
    source_destroy(input->source);
    json_decref(input->stamp);
    free(input);
}

void agenda_free(struct agenda *agenda)
{
    for (struct agenda_input *input = agenda->inputs, *next; input; input = next) {
        next = input->next;
        free_input(input);
    }
    free(agenda->runs);
    buf_free(&agenda->refusals);
    grid_destroy(agenda->scenarios);
    grid_destroy(agenda->sources);
    source_destroy(agenda->trial_source);
    strmap_free(&agenda->ids);
    strmap_free(&agenda->reasons);
}

static const char *option_of(const struct agenda_input *input, const char *name)
{
    return json_string_value(json_object_get(json_object_get(input->stamp, "trace_options"), name));
}

static struct agenda_input *describe_input(const struct agenda *agenda, const char *path,
                                           size_t cell)
{
    struct options_list list = {0};
    struct agenda_input *input = mem_new(struct agenda_input);
    *input = (struct agenda_input){
        .path = path, .source = source_create(&list), .stamp = json_object(), .eldest = input};
    struct typed *typed = typed_watch(&list, 0);
    grid_apply(agenda->sources, cell, list.entries);
    typed_stamp(typed, input->stamp);
    typed_destroy(typed);
    free(list.entries);
    digest_text(&input->family, span_of(path ? path : ""));
    digest_json(&input->family, input->stamp);
    bool is_seeded = !path || option_of(input, "sample");
    input->name = input->family + (is_seeded ? source_seed(input->source) : 0);
    return input;
}

static bool is_stdin(const struct agenda_input *input)
{
    return input->path && strcmp(input->path, "-") == 0;
}

static bool load(const struct agenda *agenda, struct agenda_input *input, struct error *error)
{
    for (const struct agenda_input *other = input->next; other; other = other->next)
        if (is_stdin(input) && is_stdin(other))
            return error_input(error, "stdin can be read in one way only; give a file");
    input->trace =
        source_open(input->source, input->path, grid_value(agenda->scenarios, "load", 0), error);
    if (!input->trace)
        return false;
    if (!trace_shape(input->trace)->tasks)
        return error_input(error, "%s: it has no tasks", trace_name(input->trace));
    digest_text(&input->content, span_of(PROGRAM_VERSION));
    const char *duration = option_of(input, "duration");
    return (!duration || digest_spread(&input->content, duration, error)) &&
           digest_trace(&input->content, input->trace,
                        input->path ? UINT64_MAX : GENERATED_TASKS_DIGESTED, error);
}

/* Takes `fresh`, and returns it or the same input from before. */
static struct agenda_input *admit(struct agenda *agenda, struct agenda_input *fresh,
                                  struct error *error)
{
    for (struct agenda_input *input = agenda->inputs; input; input = input->next) {
        if (input->family == fresh->family && input->name == fresh->name && input->trace) {
            free_input(fresh);
            return input;
        }
        if (input->family == fresh->family)
            fresh->eldest = input->eldest;
    }
    fresh->next = agenda->inputs;
    agenda->inputs = fresh;
    return load(agenda, fresh, error) ? fresh : NULL;
}

static void refuse(struct agenda *agenda, const struct agenda_input *input, const char *reason)
{
    char *text = mem_printf("%s: left out: %s", trace_name(input->trace), reason);
    char *line = escape_to_name(span_of(text));
    if (!strmap_get(&agenda->reasons, span_of(line))) {
        strmap_add(&agenda->reasons, span_of(line), 0);
        words_add(&agenda->refusals, span_of(line));
    }
    free(line);
    free(text);
}

/* `digest` is of what the scenario's own members do not show. */
static bool add_run(struct agenda *agenda, struct agenda_run run, uint64_t digest,
                    struct error *error)
{
    const struct scenario *scenario = &run.scenario;
    if (!scenario_check(scenario, trace_shape(run.input->trace), error)) {
        if (error->status == STATUS_NO)
            refuse(agenda, run.input, error->text);
        return error->status == STATUS_NO;
    }
    json_t *head = scenario_result_head(scenario, "sim", scenario->scheduler->name, "");
    json_object_update_new(
        head, json_pack("{si si}", "nodes", scenario->nodes, "slots", scenario->slots));
    digest_json(&digest, head);
    json_decref(head);
    snprintf(run.id, sizeof run.id, "%016" PRIx64 "-%016" PRIx64 "-%016" PRIx64, run.input->name,
             run.input->content, digest);
    uint32_t count = (uint32_t)agenda->run_count;
    if (*strmap_add(&agenda->ids, span_of(run.id), count) == count)
        *mem_append(agenda->runs, agenda->run_count) = run;
    return count < GRID_CELLS_MAX || error_input(error, "there are over %d runs", GRID_CELLS_MAX);
}

/* A load is relative to the cluster, and to grow it, one must know its size. */
static size_t choose_sizes(const struct agenda_run *run, uint32_t nodes[LADDER_RUNGS_MAX])
{
    const struct scenario *scenario = &run->scenario;
    nodes[0] = scenario->nodes;
    if (scenario->nodes || scenario->utilization > 0 || scenario->grow_to)
        return 1;
    uint32_t least = scenario_least_nodes(scenario, trace_shape(run->input->trace));
    if (scenario->load > 0) {
        nodes[0] = least > SCENARIO_NODES ? least : 0;
        return 1;
    }
    bool one_cpu = scenario->cpus == CPUS_ONE;
    struct ladder_demand *demand = &run->input->eldest->demands[one_cpu];
    if (demand->peak == 0)
        *demand = ladder_measure(run->input->trace, one_cpu);
    return ladder_make(*demand, scenario->slots, least, SCENARIO_SLOTS_MAX / scenario->slots,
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
    uint64_t storage = 0;
    bool valid =
        digest_spread(&storage, run.scenario.storage, error) || error_context(error, "--storage");
    uint32_t nodes[LADDER_RUNGS_MAX];
    size_t count = choose_sizes(&run, nodes);
    for (size_t i = 0; valid && i < count; i++) {
        run.scenario.nodes = nodes[i];
        valid = add_run(agenda, run, storage, error);
    }
    return valid;
}

static bool add_source(struct agenda *agenda, const char *path, size_t cell, struct error *error)
{
    struct agenda_input *fresh = describe_input(agenda, path, cell);
    uint64_t seed = source_seed(fresh->source);
    struct agenda_run run = {.input = admit(agenda, fresh, error), .source_cell = cell};
    bool valid = run.input;
    for (; valid && run.scenario_cell < grid_size(agenda->scenarios); run.scenario_cell++)
        valid = add_scenario(agenda, run, seed, error);
    if (valid && !path) {
        trace_close(run.input->trace);
        run.input->trace = NULL;
    }
    return valid;
}

bool agenda_plan(struct agenda *agenda, char **paths, struct error *error)
{
    if (grid_size(agenda->sources) * grid_size(agenda->scenarios) > GRID_CELLS_MAX)
        return error_input(error, "there are over %d runs", GRID_CELLS_MAX);
    do {
        for (size_t cell = 0; cell < grid_size(agenda->sources); cell++)
            if (!add_source(agenda, *paths, cell, error))
                return false;
    } while (*paths && *++paths);
    for (struct span rest = buf_span(&agenda->refusals), line; words_next(&rest, &line);)
        program_warn("%s", line.data);
    return agenda->run_count || error_no(error, "nothing is left to run");
}

bool agenda_simulate(const struct agenda_run *run, struct buf *out, struct error *error)
{
    const struct agenda_input *input = run->input;
    struct trace *trace =
        input->trace ? input->trace : source_open(input->source, NULL, true, error);
    json_t *result = trace ? scenario_run(&run->scenario, trace, NULL, error) : NULL;
    if (trace != input->trace)
        trace_close(trace);
    if (!result)
        return false;
    json_object_update(result, input->stamp);
    json_object_set_new(result, "id", json_string(run->id));
    document_write(out, result);
    json_decref(result);
    return true;
}

void agenda_write_command(struct buf *out, const struct agenda *agenda,
                          const struct agenda_run *run)
{
    const char *path = run->input->path;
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
