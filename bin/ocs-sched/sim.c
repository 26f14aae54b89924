#include "cli/command_line.h"
#include "commands.h"
#include "io/file.h"
#include "io/status_line.h"
#include "ocs/online/simulator.h"
#include "ocs/report/run_report.h"
#include "run_options.h"

static const struct request_usage usage = {
    "Simulate flows as they come, through circuits or a packet switch.\n\n"
    "  ocs-sched sim flows.csv --algo fcft --rate 10G --night 35us --day 70us\n"
    "  ocs-sched sim flows.csv --algo packet --oversubscription 40\n\n"
    "Usage: ocs-sched sim FLOWS [OPTION]...\n",
    .missing = "no FLOWS are given", .operands_max = 1};

bool command_sim(int argc, char **argv, struct request *request, struct error *error)
{
    struct run_options run;
    const char *log_path = NULL;
    const struct options_entry own[] = {
        {"flow-log", 0, "FILE", "write when each flow began and ended", options_set_text,
         &log_path},
        {0},
    };
    run_options_add_simulation(&run, request);
    options_list_add(&request->options, own);
    request_parse(request, &usage, argc, argv);
    if (file_outputs_clash(log_path, request->output_path))
        command_line_fail("--flow-log and -o name one file");
    const struct optics given = run.settings.optics;
    run_options_resolve(&run, true);
    if (given.day && !run.settings.optics.day)
        run_options_report_unused_day(&given);
    run_options_refuse_unused(&run, 1U << run.settings.algo);
    struct output *log = NULL;
    if (!request_open_output(request, error) ||
        (log_path && !(log = request_open(request, log_path, error))))
        return false;
    struct simulator_result result;
    bool done = request_read_flows(request, request->operands[0], error) &&
                simulator_run(request->flows, &run.settings, log, &result, error) &&
                simulator_add_baseline(request->flows, &run.settings, &result, error);
    status_line_clear();
    done = log ? output_finish(log, done, error) : done;
    if (done)
        run_report_simulation(output_buffer(request->output), &run.settings, &result,
                              request->json);
    return done;
}
