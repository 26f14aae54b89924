#include "single.h"

#include <math.h>
#include <stdlib.h>

#include "cli/command_line.h"
#include "cli/program.h"
#include "guard.h"
#include "io/json_document.h"
#include "sim/study/typed.h"
#include "sim/summary.h"
#include "unmatched.h"

void single_parse(struct single *single, const char *intro, int argc, char **argv)
{
    const struct options_entry entries[] = {
        {"json", 0, NULL, "print JSON", options_set_flag, &single->json},
        {"output", 'o', "FILE", "write to FILE, replacing it only on success", options_set_text,
         &single->output_path},
        {0},
    };
    size_t first = single->options.count;
    single->source = trace_source_create(&single->options);
    single->typed = typed_watch(&single->options, first);
    options_list_add(&single->options, entries);
    char **operands = command_line_parse(
        &(struct command_line){intro, single->options.entries, false}, argc, argv);
    single->trace_path = trace_source_path(single->source, operands);
    single->scenario.seed = trace_source_seed(single->source);
}

struct output *single_open_output(const struct single *single, const char *path,
                                  struct error *error)
{
    return trace_source_check_output(single->source, single->trace_path, path, error) &&
                   guard_scenario(&single->scenario, path, error)
               ? output_open(path, error)
               : NULL;
}

bool single_open(struct single *single, struct error *error)
{
    single->output = single_open_output(single, single->output_path, error);
    if (single->output)
        single->trace =
            trace_source_open(single->source, single->trace_path, single->scenario.load > 0, error);
    return single->trace != NULL;
}

static void warn_of(const json_t *result, const struct single *single)
{
    const char *name = trace_name(single->trace);
    double wanted = single->scenario.utilization;
    double got = json_number_value(json_object_get(result, "utilization"));
    if (json_is_true(json_object_get(result, "overloaded")))
        program_warn("%s: overloaded: tasks came faster than they were started, so a longer trace "
                     "would wait longer still",
                     name);
    if (json_is_true(json_object_get(result, "held_back")))
        program_warn("%s: %u tasks waited at once, and the scheduler saw later ones only as those "
                     "started; --backlog raises that limit",
                     name, single->scenario.backlog);
    unmatched_warn(&single->scenario, name, result,
                   (uint64_t)json_integer_value(json_object_get(result, "tasks")));
    if (wanted && fabs(got / wanted - 1) > 0.1)
        program_warn("%s: the utilization is %.0f%%, not %.0f%%, as %s", name, 100 * got,
                     100 * wanted,
                     json_integer_value(json_object_get(result, "nodes")) ==
                             scenario_least_nodes(&single->scenario, trace_shape(single->trace))
                         ? "no smaller cluster fits the trace"
                         : "nodes are whole, or waiting tasks drew out the run");
}

bool single_finish(struct single *single, json_t *result, struct error *error)
{
    if (result) {
        typed_stamp(single->typed, result);
        (single->json ? json_document_write : summary_write)(output_buffer(single->output), result);
    }
    bool done = output_finish(single->output, result != NULL, error);
    if (done)
        warn_of(result, single);
    json_decref(result);
    trace_close(single->trace);
    typed_destroy(single->typed);
    trace_source_destroy(single->source);
    free(single->options.entries);
    return done;
}
