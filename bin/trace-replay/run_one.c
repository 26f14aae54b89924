#include "run_one.h"

#include <math.h>
#include <stdlib.h>

#include "cli/command_line.h"
#include "cli/program.h"
#include "overwrite_check.h"
#include "sim/check.h"
#include "sim/result_json.h"
#include "sim/summary.h"
#include "study/trace_options.h"

void run_one_parse(struct run_one *run, const char *intro, int argc, char **argv)
{
    const struct options_entry entries[] = {
        {"json", 0, NULL, "print JSON", options_set_flag, &run->json},
        {"output", 'o', "FILE", "write to FILE, replacing it only on success", options_set_text,
         &run->output_path},
        {0},
    };
    size_t first = run->options.count;
    run->source = trace_source_create(&run->options);
    run->typed = trace_options_watch(&run->options, first);
    options_list_add(&run->options, entries);
    scenario_args_refuse_others(&run->options, argv);
    char **operands =
        command_line_parse(&(struct command_line){intro, run->options.entries, false}, argc, argv);
    run->trace_path = trace_source_path(run->source, operands);
    run->scenario = scenario_args_apply(&run->args);
    run->scenario.seed = trace_source_seed(run->source);
}

struct output *run_one_open_output(const struct run_one *run, const char *path, struct error *error)
{
    return trace_source_check_output(run->source, run->trace_path, path, error) &&
                   overwrite_check_scenario(&run->scenario, path, error)
               ? output_open(path, error)
               : NULL;
}

bool run_one_open(struct run_one *run, struct error *error)
{
    run->output = run_one_open_output(run, run->output_path, error);
    if (run->output && scenario_args_load(&run->args, &run->scenario, error))
        run->trace = trace_source_open(run->source, run->trace_path, run->scenario.load > 0, error);
    return run->trace != NULL;
}

static void warn_of(const struct result *result, const struct run_one *run)
{
    const char *name = trace_name(run->trace);
    double wanted = run->scenario.utilization;
    double got = result->figures.utilization;
    if (result->overloaded)
        program_warn("%s: overloaded: tasks came faster than they were started, so a longer trace "
                     "would wait longer still",
                     name);
    if (result->held_back)
        program_warn("%s: %u tasks waited at once, and the scheduler saw later ones only as those "
                     "started; --backlog raises that limit",
                     name, run->scenario.backlog);
    if (result->warning && result->figures.tasks > 0)
        program_warn("%s: %s", name, result->warning);
    if (wanted && fabs(got / wanted - 1) > 0.1)
        program_warn(
            "%s: the utilization is %.0f%%, not %.0f%%, as %s", name, 100 * got, 100 * wanted,
            result->figures.nodes == check_least_nodes(&run->scenario, trace_shape(run->trace))
                ? "no smaller cluster fits the trace"
                : "nodes are whole, or waiting tasks drew out the run");
}

bool run_one_finish(struct run_one *run, struct result *result, struct error *error)
{
    struct result_values trace_options = trace_options_given(run->typed);
    if (result) {
        result->trace_options = &trace_options;
        (run->json ? result_json_write : summary_write)(output_buffer(run->output), result);
    }
    bool done = output_finish(run->output, result != NULL, error);
    if (done && result)
        warn_of(result, run);
    result_destroy(result);
    result_values_free(&trace_options);
    scenario_args_free(&run->args);
    trace_close(run->trace);
    trace_options_destroy(run->typed);
    trace_source_destroy(run->source);
    free(run->options.entries);
    return done;
}
