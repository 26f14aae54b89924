#include "cli/command_line.h"
#include "commands.h"
#include "io/file.h"
#include "io/status_line.h"
#include "run_one.h"
#include "sim/allocator.h"
#include "sim/run.h"

static struct result *simulate(struct run_one *run, const char *log_path, struct error *error)
{
    struct output *log = log_path ? run_one_open_output(run, log_path, error) : NULL;
    bool ready = (log || !log_path) && run_one_open(run, error);
    allocator_suit(run->scenario.scheduler);
    struct result *result =
        ready ? run_scenario(&run->scenario, run->trace, log, status_line_show, error) : NULL;
    /* Here the user asked for just this scenario. */
    if (!result && error->status == STATUS_NO)
        error->status = STATUS_BAD_INPUT;
    if (!log || output_finish(log, result != NULL, error))
        return result;
    result_destroy(result);
    return NULL;
}

bool command_sim(int argc, char **argv, struct error *error)
{
    struct run_one run = {0};
    const char *log_path = NULL;
    scenario_args_add(&run.args, &run.options, 0);
    options_list_add(&run.options, (struct options_entry[]){{"task-log", 0, "FILE",
                                                             "write when and where each task ran",
                                                             options_set_text, &log_path},
                                                            {0}});
    run_one_parse(
        &run,
        "Simulate a trace under one scheduler.\n\n"
        "  trace-replay sim jobs.swf.gz --scheduler falcon --nodes 16 --slots 8\n"
        "  trace-replay sim --tasks 1M --duration exp:250us --load 0.8 --scheduler sparrow\n\n"
        "Usage: trace-replay sim TRACE [OPTION]...\n",
        argc, argv);
    if (file_outputs_clash(log_path, run.output_path))
        command_line_fail("--task-log and -o name one file");
    return run_one_finish(&run, simulate(&run, log_path, error), error);
}
