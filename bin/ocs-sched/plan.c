#include "commands.h"
#include "io/status_line.h"
#include "ocs/plan/algo.h"
#include "ocs/write.h"
#include "run_options.h"
#include "traffic.h"

static const struct command_usage usage = {
    "Schedule circuits for a demand that is known in advance.\n\n"
    "  ocs-sched plan matrix.csv --rate 10G --night 10us -o schedule.json\n\n"
    "Usage: ocs-sched plan DEMAND [OPTION]...\n\n"
    "Only scst has a fixed day. For the others --day is the longest, and has "
    "no default.\n",
    .missing = "no DEMAND is given", .operands_max = 1};

static bool set_algo(void *target, const char *value, struct error *error)
{
    return options_choose(algo_names, value, target, error);
}

bool command_plan(int argc, char **argv, struct error *error)
{
    struct options_list list = {0};
    struct read_options reading;
    struct optics optics;
    unsigned algo = ALGO_BEST;
    const char *output_path = NULL;
    const struct options_entry entries[] = {
        {"algo", 0, "NAME", "best (default), scst, bvn, solstice or eclipse", set_algo, &algo},
        {"multicast", 0, NULL, "several receivers may listen to one sender", options_set_flag,
         &optics.multicast},
        {"output", 'o', "FILE", "write the schedule there", options_set_text, &output_path},
        {0},
    };
    options_list_add(&list, entries);
    run_options_add_switch(&optics, &list);
    traffic_add_options(&reading, &list);
    char **operands = command_parse(&usage, &list, argc, argv);
    struct output *output = traffic_open_output(&reading, operands, output_path, error);
    struct demand *demand = output ? traffic_read_demand(&reading, operands[0], error) : NULL;
    struct schedule *schedule =
        demand ? algo_plan(algo, demand, &optics, status_line_show, error) : NULL;
    status_line_clear();
    if (schedule)
        schedule_write(output, schedule);
    bool done = output_finish(output, schedule != NULL, error);
    schedule_destroy(schedule);
    demand_destroy(demand);
    return done;
}
