/* Reads the inputs of `ocs-sched check` and `ocs-sched plot`: a schedule and, if one is given, the
 * demand that it should serve. Start from {0}. */
#pragma once

#include "ocs/check/schedule_read.h"
#include "traffic.h"

struct schedule_input {
    struct optics given;         /* what the options add to the schedule */
    struct read_options reading; /* for the demand */
    struct schedule *schedule;
    struct demand *demand;
};

void schedule_input_free(struct schedule_input *inputs);

/* Adds --multicast and --packet-rate, for a schedule that does not state them. */
void schedule_input_add_options(struct optics *given, struct options_list *list);

/* Reads the schedule from `input`, which is the open `paths[0]` and is taken over. Then reads the
 * demand, unless `paths[1]` is NULL. If both have labels, its ports get the schedule's order. */
bool schedule_input_read(struct schedule_input *inputs, struct input *input, char *const *paths,
                         struct error *error);
