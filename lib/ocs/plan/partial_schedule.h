/* A schedule in the making. A planner proposes days; the partial keeps exact account of what they
 * leave, and ends as soon as that is nothing, or no more than the packet switch has carried. */
#pragma once

#include "ocs/plan/problem.h"

/* Entries that have a circuit at once. If several have one row, the day must finish them all. */
struct partial_day {
    int64_t duration;
    uint32_t count;
    uint32_t *entries;
};

/* What is left of a port. */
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

/* `cutoff` may be NEVER. */
struct partial_schedule *partial_schedule_create(const struct problem *problem, int64_t cutoff);
void partial_schedule_destroy(struct partial_schedule *partial);

/* The most that a schedule of that many ports may have. */
size_t partial_schedule_days_max(const struct problem *problem);

/* Adds as much of the day as is of use, in pieces if it is over the longest. Among its entries may
 * be NO_ENTRY. */
void partial_schedule_add(struct partial_schedule *partial, const struct partial_day *day);

/* Adds the day at its full length, even if it is idle, or else not at all. */
void partial_schedule_add_whole(struct partial_schedule *partial, const struct partial_day *day);

/* With a packet switch: when a next day would end, if it and that switch were to empty the fullest
 * port together. */
int64_t partial_schedule_next_day_end(const struct partial_schedule *partial);

/* Leaves the rest to the packet switch, if there is one. */
void partial_schedule_close(struct partial_schedule *partial);

/* Destroys one of the two, and returns the other: `other` if it is done and shorter, or if the
 * incumbent is NULL. */
struct partial_schedule *partial_schedule_keep_better(struct partial_schedule *incumbent,
                                                      struct partial_schedule *other);
