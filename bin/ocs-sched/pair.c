#include "pair.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/input.h"
#include "hardware.h"

struct output *pair_open_output(const struct traffic *traffic, const char *schedule,
                                const char *demand, const char *output, struct error *error)
{
    if (strcmp(schedule, "-") == 0 && strcmp(demand, "-") == 0)
        options_fail("only one input can be stdin");
    bool replaces_schedule =
        output && file_paths_are_same(strcmp(schedule, "-") == 0 ? "/dev/stdin" : schedule, output);
    return traffic_open_output(traffic, replaces_schedule ? schedule : demand, output, error);
}

void pair_add_options(struct optics *given, struct options_list *list)
{
    struct options_list hardware = {0};
    hardware_add_options(given, &hardware);
    const struct options_entry entries[] = {
        {"multicast", 0, NULL, "allow it, though the schedule does not say so", options_set_flag,
         &given->multicast},
        {"packet-rate", 0, "R", "of a packet switch alongside, if the schedule states none",
         options_list_find(&hardware, "packet-rate")->set, &given->packet_rate},
        {0},
    };
    options_list_add(list, entries);
    free(hardware.entries);
}

struct timetable *pair_read_schedule(const char *path, const struct optics *given,
                                     struct error *error)
{
    struct timetable *timetable = timetable_read(path, error);
    if (!timetable)
        return NULL;
    struct optics *optics = &timetable->schedule->optics;
    double packet_rate = round(given->packet_rate);
    optics->multicast |= given->multicast;
    if (!optics->packet_rate)
        optics->packet_rate = packet_rate;
    if (!packet_rate || optics->packet_rate == packet_rate)
        return timetable;
    error_input(error, "%s: its packet_rate_bps is %.0f; leave out --packet-rate",
                input_name_of(path), optics->packet_rate);
    timetable_destroy(timetable);
    return NULL;
}

struct demand *pair_read_demand(const struct traffic *traffic, const char *path,
                                const struct timetable *timetable, struct error *error)
{
    struct demand *demand = traffic_read_demand(traffic, path, error);
    if (demand)
        demand_reorder(demand, timetable->labels, timetable->schedule->ports);
    return demand;
}
