/* Opens and reads the two inputs of check and plot: a schedule and its demand. */
#pragma once

#include "ocs/check/schedule_read.h"
#include "traffic.h"

/* Opens `output`, unless that would replace an input. Exits if both inputs are stdin. */
struct output *schedule_input_open_output(const struct traffic *traffic, const char *schedule,
                                          const char *demand, const char *output,
                                          struct error *error);

/* Adds --multicast and --packet-rate, for a schedule that does not state them. */
void schedule_input_add_options(struct optics *given, struct options_list *list);

/* Reads a schedule, and completes it with the `given` options. Takes over `input`, which is the
 * open `path`, or NULL if opening it failed. */
struct schedule *schedule_input_read(const char *path, struct input *input,
                                     const struct optics *given, struct error *error);

/* Reads a demand. If it and the schedule both have labels, its ports get the schedule's order. */
struct demand *schedule_input_read_demand(const struct traffic *traffic, const char *path,
                                          const struct schedule *schedule, struct error *error);
