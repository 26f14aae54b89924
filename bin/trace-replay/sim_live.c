/* `sim` and `live`, which both put one trace to one scenario, and print one result. */

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "io/file.h"
#include "io/status_line.h"
#include "overwrite_check.h"
#include "scenario_args.h"
#include "sim/baseline.h"
#include "sim/machine.h"
#include "sim/result_json.h"
#include "sim/run.h"
#include "sim/summary.h"
#include "study/demand.h"
#include "study/live.h"
#include "trace/more_load.h"
#include "trace_source.h"

struct request {
    struct options_list options;
    struct scenario_args args;
    struct scenario scenario;
    struct trace_source source;
    bool json;
    const char *output_path;
    const char *trace_path;
    struct trace *trace;
    struct output *output;
};

/* The caller has added its own options and the scenario's. Adds the rest, and applies them all. */
static void parse(struct request *run, const char *intro, int argc, char **argv)
{
    const struct options_entry entries[] = {
        {"json", 0, NULL, "print JSON", options_set_flag, &run->json},
        {"output", 'o', "FILE", "write to FILE, replacing it only on success", options_set_text,
         &run->output_path},
        {0},
    };
    trace_source_start(&run->source, &run->options);
    options_list_add(&run->options, entries);
    scenario_args_refuse_others(&run->options, argv);
    char **operands =
        command_line_parse(&(struct command_line){intro, run->options.entries, false}, argc, argv);
    run->trace_path = trace_source_path(operands);
    run->scenario = scenario_args_apply(&run->args);
    run->scenario.seed = run->source.seed;
}

static struct output *open_output(const struct request *run, const char *path, struct error *error)
{
    return overwrite_check_open(path, trace_source_input(&run->source, run->trace_path),
                                &run->scenario, error);
}

static bool open_files(struct request *run, struct error *error)
{
    run->output = open_output(run, run->output_path, error);
    if (run->output && scenario_args_load(&run->args, &run->scenario, error))
        run->trace =
            trace_source_open(&run->source, run->trace_path, run->scenario.load > 0, error);
    return run->trace != NULL;
}

static void warn_of(const struct result *result, const struct request *run)
{
    const char *name = run->trace->origin.name;
    const struct trace_shape *shape = &run->trace->shape;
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
    bool is_live = strcmp(result->source, "live") == 0;
    AUTO(buf_free) struct buf assumptions = scenario_assumptions(&run->scenario, shape);
    for (struct span rest = buf_span(&assumptions), one; !is_live && words_next(&rest, &one);)
        program_warn("%s: %s", name, one.data);
    if (is_live && (shape->gpus_max || (shape->is_within_nodes && shape->memory_max > 0)))
        program_warn("%s: live tasks ask for no memory or GPUs, so only slots limit them", name);
    if (result->warning && result->figures.tasks > 0)
        program_warn("%s: %s", name, result->warning);
    if (wanted && fabs(got / wanted - 1) > 0.1)
        program_warn("%s: the utilization is %.0f%%, not %.0f%%, as %s", name, 100 * got,
                     100 * wanted,
                     result->figures.nodes == scenario_least_nodes(&run->scenario, shape)
                         ? "no smaller cluster fits the trace"
                         : "nodes are whole, or waiting tasks drew out the run");
}

/* Prints the result, unless it is NULL, and frees everything. Returns whether it was printed. */
static bool finish(struct request *run, struct result *result, struct error *error)
{
    AUTO(result_values_free) struct result_values trace_options = trace_source_given(&run->source);
    if (result) {
        result->trace_options = &trace_options;
        (run->json ? result_json_write : summary_write)(output_buffer(run->output), result);
        result->trace_options = NULL;
    }
    bool done = output_finish(run->output, result != NULL, error);
    if (done && result)
        warn_of(result, run);
    result_destroy(result);
    scenario_args_free(&run->args);
    trace_close(run->trace);
    free(run->options.entries);
    return done;
}

static struct result *simulate(struct request *run, const char *log_path, struct error *error)
{
    struct output *log = log_path ? open_output(run, log_path, error) : NULL;
    bool ready = (log || !log_path) && open_files(run, error);
    if (ready) {
        scenario_args_suit(&run->args, &run->scenario, &run->trace->shape);
        machine_fit(&run->scenario, more_load_original(run->trace));
    }
    run_tune_malloc(run->scenario.scheduler);
    struct result *result =
        ready ? run_scenario(&run->scenario, run->trace, log, status_line_show, error) : NULL;
    /* A sweep would leave this scenario out, but here the user asked for it alone. */
    if (!result && error->status == STATUS_NO)
        error->status = STATUS_BAD_INPUT;
    bool done = result && baseline_measure(&run->scenario, run->trace, &result->figures,
                                           status_line_show, error);
    if (done)
        demand_measure(&run->scenario, run->trace, &result->figures);
    if ((!log || output_finish(log, done, error)) && done)
        return result;
    result_destroy(result);
    return NULL;
}

bool command_sim(int argc, char **argv, struct error *error)
{
    struct request run = {0};
    const char *log_path = NULL;
    scenario_args_add(&run.args, &run.options, 0);
    options_list_add(&run.options, (struct options_entry[]){{"task-log", 0, "FILE",
                                                             "write when and where each task ran",
                                                             options_set_text, &log_path},
                                                            {0}});
    parse(&run,
          "Simulate a trace under one scheduler.\n\n"
          "  trace-replay sim jobs.swf.gz --scheduler falcon --nodes 16 --slots 8\n"
          "  trace-replay sim --tasks 1M --duration exp:250us --load 0.8 --scheduler sparrow\n\n"
          "Usage: trace-replay sim TRACE [OPTION]...\n",
          argc, argv);
    if (file_outputs_clash(log_path, run.output_path))
        command_line_fail("--task-log and -o name one file");
    return finish(&run, simulate(&run, log_path, error), error);
}

static bool set_function(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {"sleep", "spin", NULL};
    *(const char **)target = value;
    return options_choose(names, value, &(unsigned){0}, error);
}

bool command_live(int argc, char **argv, struct error *error)
{
    struct request run = {0};
    struct live_options options = {
        .function = "sleep", .warn = program_warner, .progress = status_line_show};
    const struct options_entry own[] = {
        {"function", 0, "NAME", "what a task does for its duration: sleep (default) or spin",
         set_function, &options.function},
        {"switch", 0, "HOST:PORT", "the switch to use", options_set_text, &options.named_switch},
        {"queue-timeout", 0, "T", "give up if no task starts for T", options_set_timeout,
         &options.queue_timeout},
        {"busy-poll", 0, "T", "spin for T before each sleep, to submit on time",
         options_set_duration, &options.busy_poll},
        {0},
    };
    options_list_add(&run.options, own);
    scenario_args_add(&run.args, &run.options, SIM_IN_LIVE);
    options_list_find(&run.options, "nodes")->help =
        "the size of the cluster (default: ask a switch on this host)";
    options_list_find(&run.options, "cpus")->help = "run a task of several split, or on one";
    parse(&run,
          "Replay a trace against a running switch, each task at its own time.\n\n"
          "  trace-replay live jobs.jsonl --speedup 1000 --function spin\n\n"
          "Usage: trace-replay live TRACE [OPTION]...\n",
          argc, argv);
    if (run.scenario.has_slots && !run.scenario.nodes)
        command_line_fail("--slots needs --nodes");
    struct result *result =
        open_files(&run, error) ? live_run(&run.scenario, &options, run.trace, error) : NULL;
    double failed = result ? result->figures.failed : 0;
    return finish(&run, result, error) &&
           (!failed || error_no(error, "%.0f tasks failed, and are not counted", failed));
}
