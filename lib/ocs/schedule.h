/* A circuit schedule: a sequence of days, each of which is one configuration of the switch and
 * follows a night. ocs-formats(5) gives the rules. */
#pragma once

#include <stddef.h>

#include "ocs/optics.h"

#define SCHEDULE_FORMAT "ocs-schedule/1"

/* The limit on days times ports. */
enum { SCHEDULE_CELLS_MAX = 1 << 27 };

struct schedule_day {
    int64_t duration;
    int16_t *from; /* by receiver: the sender that it listens to, or -1 */
};

struct schedule {
    char *algo; /* the name of the planner, or NULL */
    uint32_t ports;
    char **labels; /* of the ports, or NULL */
    struct optics optics;
    int64_t total;
    int64_t lower_bound;
    size_t day_count;
    struct schedule_day *days;
};

void schedule_destroy(struct schedule *schedule);
