#include "schedule_input.h"

#include <math.h>
#include <string.h>

#include "cli/command_line.h"
#include "values.h"

struct output *schedule_input_open_output(const struct traffic *traffic, const char *schedule,
                                          const char *demand, const char *output,
                                          struct error *error)
{
    if (strcmp(schedule, "-") == 0 && strcmp(demand, "-") == 0)
        command_line_fail("only one input can be stdin");
    return traffic_check_paths(traffic, schedule, output, error)
               ? traffic_open_output(traffic, demand, output, error)
               : NULL;
}

void schedule_input_add_options(struct optics *given, struct options_list *list)
{
    *given = (struct optics){0};
    const struct options_entry entries[] = {
        {"multicast", 0, NULL, "allow it, though the schedule does not say so", options_set_flag,
         &given->multicast},
        {"packet-rate", 0, "R", "of a packet switch alongside, if the schedule states none",
         values_set_packet_rate, &given->packet_rate},
        {0},
    };
    options_list_add(list, entries);
}

struct schedule *schedule_input_read(const char *path, struct input *input,
                                     const struct optics *given, struct error *error)
{
    struct schedule *schedule = input ? schedule_read(input, error) : NULL;
    if (!schedule)
        return NULL;
    struct optics *optics = &schedule->optics;
    double packet_rate = round(given->packet_rate);
    optics->multicast |= given->multicast;
    if (!optics->packet_rate)
        optics->packet_rate = packet_rate;
    if (!packet_rate || optics->packet_rate == packet_rate)
        return schedule;
    error_input(error, "%s: its packet_rate_bps is %.0f; leave out --packet-rate",
                input_name_of(path), optics->packet_rate);
    schedule_destroy(schedule);
    return NULL;
}

struct demand *schedule_input_read_demand(const struct traffic *traffic, const char *path,
                                          const struct schedule *schedule, struct error *error)
{
    struct demand *demand = traffic_read_demand(traffic, path, error);
    if (demand)
        demand_reorder(demand, schedule->labels, schedule->ports);
    return demand;
}
