/* A circuit schedule: for each switch a sequence of days, each of which is one setting of that
 * switch. ocs-formats(5) gives the rules. */
#pragma once

#include <stddef.h>

#include "ocs/optics.h"

/* The first is for one switch that darkens all its circuits, and the second for anything else. */
#define SCHEDULE_FORMAT_1 "ocs-schedule/1"
#define SCHEDULE_FORMAT_2 "ocs-schedule/2"

/* The limit on the days of all switches, times ports. */
enum { SCHEDULE_CELLS_MAX = 1 << 27 };

struct schedule_day {
    int64_t duration;
    int16_t *from; /* by receiver: the sender that it listens to, or -1 */
};

struct schedule_switch {
    size_t day_count;
    struct schedule_day *days;
};

struct schedule {
    char *algo; /* the name of the planner, or NULL */
    uint32_t ports;
    char **labels; /* of the ports, or NULL */
    struct optics optics;
    int64_t total;
    int64_t lower_bound;
    struct schedule_switch switches[OPTICS_SWITCHES_MAX]; /* those not in `optics` have no days */
};

void schedule_switch_free(struct schedule_switch *one);
void schedule_destroy(struct schedule *schedule);

/* These return the number of days of all switches, and of the switch that has the most. */
size_t schedule_day_count(const struct schedule *schedule);
size_t schedule_most_days(const struct schedule *schedule);

struct schedule_day_name {
    char text[48];
};

/* Returns "day 3" for a message, or "switch 1, day 3". */
struct schedule_day_name schedule_day_name(bool has_switch, uint32_t k, size_t day);

/* Returns the time from when a switch takes the day's setting to when it takes the next. A night
 * comes before each day if it darkens all circuits. Otherwise days follow each other directly, and
 * each new circuit is dark for a night of its own, which may outlast the day. */
static inline int64_t schedule_day_span(const struct schedule *schedule,
                                        const struct schedule_day *day)
{
    return day->duration + (optics_keeps_lit(&schedule->optics) ? 0 : schedule->optics.night);
}
