#include "commands.h"
#include "io/status_line.h"
#include "ocs/plan/algo.h"
#include "ocs/write.h"
#include "run_options.h"

static const struct request_usage usage = {
    "Schedule circuits for a demand that is known in advance.\n\n"
    "  ocs-sched plan matrix.csv --rate 10G --night 10us -o schedule.json\n\n"
    "Usage: ocs-sched plan DEMAND [OPTION]...\n\n"
    "Only scst has a fixed day. For the others --day is the longest; it has no default,\n"
    "and needs --reconfigure all.\n",
    .missing = "no DEMAND is given", .operands_max = 1};

static bool set_algo(void *target, const char *value, struct error *error)
{
    return options_choose(algo_names, value, target, error);
}

bool command_plan(int argc, char **argv, struct request *request, struct error *error)
{
    struct optics optics;
    unsigned algo = ALGO_BEST;
    const struct options_entry entries[] = {
        {"algo", 0, "NAME", "best (default), scst, bvn, solstice or eclipse", set_algo, &algo},
        {"multicast", 0, NULL, "several receivers may listen to one sender", options_set_flag,
         &optics.multicast},
        {"output", 'o', "FILE", "write the schedule there", options_set_text,
         &request->output_path},
        {0},
    };
    options_list_add(&request->options, entries);
    run_options_add_switch(&optics, &request->options);
    request_parse(request, &usage, argc, argv);
    if (optics.day && !algo_uses_day(algo, &optics))
        run_options_report_unused_day(&optics);
    if (request_open_output(request, error) &&
        request_read_demand(request, request->operands[0], error))
        request->schedule = algo_plan(algo, request->demand, &optics, status_line_show, error);
    status_line_clear();
    if (request->schedule)
        schedule_write(request->output, request->schedule);
    return request->schedule != NULL;
}
