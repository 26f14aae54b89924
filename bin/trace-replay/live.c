#include "study/live.h"

#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "io/status_line.h"
#include "run_one.h"

static bool set_function(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {"sleep", "spin", NULL};
    *(const char **)target = value;
    return options_choose(names, value, &(unsigned){0}, error);
}

bool command_live(int argc, char **argv, struct error *error)
{
    struct run_one run = {0};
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
    run_one_parse(&run,
                  "Replay a trace against a running switch, each task at its own time.\n\n"
                  "  trace-replay live jobs.jsonl --speedup 1000 --function spin\n\n"
                  "Usage: trace-replay live TRACE [OPTION]...\n",
                  argc, argv);
    if (run.scenario.has_slots && !run.scenario.nodes)
        command_line_fail("--slots needs --nodes");
    struct result *result =
        run_one_open(&run, error) ? live_run(&run.scenario, &options, run.trace, error) : NULL;
    double failed = result ? result->figures.failed : 0;
    return run_one_finish(&run, result, error) &&
           (!failed || error_no(error, "%.0f tasks failed, and are not counted", failed));
}
