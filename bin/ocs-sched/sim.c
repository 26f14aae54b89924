#include "cli/command_line.h"
#include "commands.h"
#include "io/file.h"
#include "io/status_line.h"
#include "ocs/online/simulator.h"
#include "ocs/report/run_report.h"
#include "run_options.h"
#include "traffic.h"

static const struct command_usage usage = {
    "Simulate flows as they come, through circuits or a packet switch.\n\n"
    "  ocs-sched sim flows.csv --algo fcft --rate 10G --night 35us --day 70us\n"
    "  ocs-sched sim flows.csv --algo packet --oversubscription 40\n\n"
    "Usage: ocs-sched sim FLOWS [OPTION]...\n",
    .missing = "no FLOWS are given", .operands_max = 1};

static bool simulate(const struct read_options *reading, char *const *paths,
                     const struct online_settings *settings, const char *log_path,
                     struct simulator_result *result, struct error *error)
{
    struct output *log = log_path ? traffic_open_output(reading, paths, log_path, error) : NULL;
    struct flows *flows = log || !log_path ? traffic_read_flows(reading, paths[0], error) : NULL;
    bool done = flows && simulator_run(flows, settings, log, result, error) &&
                simulator_add_baseline(flows, settings, result, error);
    status_line_clear();
    flows_destroy(flows);
    return log ? output_finish(log, done, error) : done;
}

bool command_sim(int argc, char **argv, struct error *error)
{
    struct options_list list = {0};
    struct read_options reading;
    struct run_options run;
    const char *log_path = NULL;
    const struct options_entry own[] = {
        {"flow-log", 0, "FILE", "write when each flow began and ended", options_set_text,
         &log_path},
        {0},
    };
    run_options_add(&run, &list);
    options_list_add(&list, own);
    traffic_add_options(&reading, &list);
    char **operands = command_parse(&usage, &list, argc, argv);
    if (file_outputs_clash(log_path, run.output_path))
        command_line_fail("--flow-log and -o name one file");
    run_options_resolve(&run, true);
    run_options_refuse_unused(&run, 1U << run.settings.algo);
    struct output *output = traffic_open_output(&reading, operands, run.output_path, error);
    struct simulator_result result;
    bool done = output && simulate(&reading, operands, &run.settings, log_path, &result, error);
    if (done)
        run_report_simulation(output_buffer(output), &run.settings, &result, run.json);
    return output_finish(output, done, error);
}
