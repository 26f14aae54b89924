/* A schedule in the making. A planner proposes days; the draft keeps exact account of what they
 * leave, and ends as soon as that is nothing, or no more than the packet switch has carried. */
#pragma once

#include "ocs/plan/problem.h"

/* Entries that have a circuit at once. If several have one row, the day must finish them all. */
struct day {
    int64_t duration;
    uint32_t count;
    uint32_t *entries;
};

/* What is left of a line. */
struct backlog {
    int64_t time;
    uint32_t count;
    nanobits amount; /* kept only with a packet switch */
};

enum draft_state {
    DRAFT_OPEN,
    DRAFT_DONE,
    DRAFT_BEATEN, /* it cannot end before `to_beat` */
    DRAFT_TOO_MANY_DAYS,
    DRAFT_TOO_LONG,
};

struct draft {
    const struct problem *problem;
    enum draft_state state;
    int64_t to_beat;
    int64_t total; /* so far */
    size_t day_count;
    struct day *days;

    int64_t *left; /* by entry: the time that it still needs, if above 0 */
    uint32_t unfinished;
    struct backlog *backlogs; /* by line */
};

/* `to_beat` may be NEVER. */
struct draft *draft_create(const struct problem *problem, int64_t to_beat);
void draft_destroy(struct draft *draft);

/* The most that a schedule of that many ports may have. */
size_t draft_days_max(const struct problem *problem);

/* Adds as much of the day as is of use, in pieces if it is over the longest. Among its entries may
 * be NO_ENTRY. */
void draft_add(struct draft *draft, const struct day *day);

/* Adds the day at its full length, even if it is idle, or else not at all. */
void draft_add_whole(struct draft *draft, const struct day *day);

/* With a packet switch: when a next day would end, if it and that switch were to empty the fullest
 * line together. */
int64_t draft_earliest_dusk(const struct draft *draft);

/* Leaves the rest to the packet switch, if there is one. */
void draft_close(struct draft *draft);

/* Destroys one of the two, and returns the other: `rival` if it is done and shorter, or if the
 * holder is NULL. */
struct draft *draft_keep_better(struct draft *holder, struct draft *rival);
