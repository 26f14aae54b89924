#include <stdlib.h>

#include "cli/command_line.h"
#include "commands.h"
#include "io/status_line.h"
#include "ocs/plan/algo.h"
#include "ocs/write.h"
#include "switch_options.h"
#include "traffic.h"

static bool set_algo(void *target, const char *value, struct error *error)
{
    return options_choose(algo_names, value, target, error);
}

static bool plan(struct output *output, enum algo algo, const struct demand *demand,
                 const struct optics *optics, struct error *error)
{
    struct schedule *schedule = algo_plan(algo, demand, optics, status_line_show, error);
    status_line_clear();
    if (!schedule)
        return false;
    schedule_write(output, schedule);
    schedule_destroy(schedule);
    return true;
}

bool command_plan(int argc, char **argv, struct error *error)
{
    struct options_list list = {0};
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
    switch_options_add(&optics, &list);
    struct traffic *traffic = traffic_create(&list);
    char **operands = command_line_parse(
        &(struct command_line){
            "Schedule circuits for a demand that is known in advance.\n\n"
            "  ocs-sched plan matrix.csv --rate 10G --night 10us -o schedule.json\n\n"
            "Usage: ocs-sched plan DEMAND [OPTION]...\n\n"
            "Only scst has a fixed day. For the others --day is the longest, and has "
            "no default.\n",
            list.entries, false},
        argc, argv);
    if (!operands[0])
        command_line_fail("no DEMAND is given");
    if (operands[1])
        command_line_fail("'%s' is one argument too many", operands[1]);
    struct output *output = traffic_open_output(traffic, operands[0], output_path, error);
    struct demand *demand = output ? traffic_read_demand(traffic, operands[0], error) : NULL;
    bool planned = demand && plan(output, algo, demand, &optics, error);
    demand_destroy(demand);
    traffic_destroy(traffic);
    free(list.entries);
    return output_finish(output, planned, error);
}
