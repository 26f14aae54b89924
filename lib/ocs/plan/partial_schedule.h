/* A schedule for one switch, under construction. A planner proposes days, and this module keeps
 * exact account of the demand that remains. The schedule is done as soon as nothing remains, or no
 * more than the packet switch can have carried in the same time. */
#pragma once

#include "ocs/plan/problem.h"

/* The entries that have a circuit at once. If several share a row, the day must finish them all. */
struct partial_day {
    int64_t duration;
    uint32_t count;
    uint32_t *entries;
    uint32_t on_switch; /* 0, until a parallel plan spreads the days over several */
};

/* The demand that remains at one port. */
struct partial_backlog {
    int64_t time;
    uint32_t count;
    nanobits amount; /* kept only with a packet switch */
};

enum partial_state {
    PARTIAL_OPEN,
    PARTIAL_DONE,
    PARTIAL_CUT_OFF, /* it cannot end before `cutoff` */
    PARTIAL_TOO_MANY_DAYS,
    PARTIAL_TOO_LONG,
};

struct partial_schedule {
    const struct problem *problem;
    enum partial_state state;
    int64_t cutoff;
    int64_t total; /* so far */
    size_t day_count;
    struct partial_day *days;

    int64_t *left; /* by entry: the time that it still needs, if above 0 */
    uint32_t unfinished;
    struct partial_backlog *backlogs; /* by port */
};

/* A planner adds days to an open schedule until its state changes. */
typedef void partial_planner(struct partial_schedule *partial);

/* The schedule is abandoned once it cannot end before `cutoff`, which may be NEVER. */
struct partial_schedule *partial_schedule_create(const struct problem *problem, int64_t cutoff);
void partial_schedule_destroy(struct partial_schedule *partial);

/* Returns the limit on days for the problem's number of ports. */
size_t partial_schedule_days_max(const struct problem *problem);

/* Adds the useful part of the day, split into several if it exceeds the longest day. Its entries
 * may include NO_ENTRY. */
void partial_schedule_add(struct partial_schedule *partial, const struct partial_day *day);

/* Adds the day at its full length, even if idle, unless the packet switch would finish first. */
void partial_schedule_add_whole(struct partial_schedule *partial, const struct partial_day *day);

/* Returns when a next day would end if it and the packet switch emptied the fullest port. */
int64_t partial_schedule_next_day_end(const struct partial_schedule *partial);

/* Ends the schedule, and leaves the rest to the packet switch if there is one. */
void partial_schedule_close(struct partial_schedule *partial);

/* Returns the better schedule, and destroys the other. `other` wins if it is done and shorter, or
 * if `incumbent` is NULL. */
struct partial_schedule *partial_schedule_keep_better(struct partial_schedule *incumbent,
                                                      struct partial_schedule *other);

/* Returns whether a day gives any sender several receivers. Those must be next to each other. */
bool partial_day_has_multicast(const struct problem *problem, const struct partial_day *day);
