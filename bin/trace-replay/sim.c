#include "cli/command_line.h"
#include "commands.h"
#include "io/file.h"
#include "sim/allocator.h"
#include "single.h"

static json_t *simulate(struct single *single, const char *log_path, struct error *error)
{
    struct output *log = log_path ? single_open_output(single, log_path, error) : NULL;
    bool ready = (log || !log_path) && single_open(single, error);
    allocator_suit(single->scenario.scheduler);
    json_t *result = ready ? scenario_run(&single->scenario, single->trace, log, error) : NULL;
    /* Here the user asked for just this scenario. */
    if (!result && error->status == STATUS_NO)
        error->status = STATUS_BAD_INPUT;
    if (!log || output_finish(log, result != NULL, error))
        return result;
    json_decref(result);
    return NULL;
}

bool command_sim(int argc, char **argv, struct error *error)
{
    struct single single = {0};
    const char *log_path = NULL;
    scenario_start(&single.scenario, &single.options);
    options_list_add(
        &single.options,
        (struct options_entry[]){{"task-log", 0, "FILE", "write when and where each task ran",
                                  options_set_text, &log_path},
                                 {0}});
    single_parse(
        &single,
        "Simulate a trace under one scheduler.\n\n"
        "  trace-replay sim jobs.swf.gz --scheduler falcon --nodes 16 --slots 8\n"
        "  trace-replay sim --tasks 1M --duration exp:250us --load 0.8 --scheduler sparrow\n\n"
        "Usage: trace-replay sim TRACE [OPTION]...\n",
        argc, argv);
    if (file_outputs_clash(log_path, single.output_path))
        command_line_fail("--task-log and -o name one file");
    return single_finish(&single, simulate(&single, log_path, error), error);
}
