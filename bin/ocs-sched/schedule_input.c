#include "schedule_input.h"

#include <math.h>

#include "values.h"

void schedule_input_free(struct schedule_input *inputs)
{
    demand_destroy(inputs->demand);
    schedule_destroy(inputs->schedule);
}

void schedule_input_add_options(struct optics *given, struct options_list *list)
{
    const struct options_entry entries[] = {
        {"multicast", 0, NULL, "allow it, though the schedule does not say so", options_set_flag,
         &given->multicast},
        {"packet-rate", 0, "R", "of a packet switch alongside, if the schedule states none",
         values_set_packet_rate, &given->packet_rate},
        {0},
    };
    options_list_add(list, entries);
}

bool schedule_input_read(struct schedule_input *inputs, struct input *input, char *const *paths,
                         struct error *error)
{
    struct schedule *schedule = inputs->schedule = schedule_read(input, error);
    if (!schedule)
        return false;
    struct optics *optics = &schedule->optics;
    double packet_rate = round(inputs->given.packet_rate);
    optics->multicast |= inputs->given.multicast;
    optics->packet_rate = optics->packet_rate ?: packet_rate;
    if (packet_rate && optics->packet_rate != packet_rate)
        return error_input(error, "%s: its packet_rate_bps is %.0f; leave out --packet-rate",
                           input_name_of(paths[0]), optics->packet_rate);
    if (paths[1] && (inputs->demand = traffic_read_demand(&inputs->reading, paths[1], error)))
        demand_reorder(inputs->demand, schedule->labels, schedule->ports);
    return !paths[1] || inputs->demand;
}
