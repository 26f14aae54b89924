/* A finished plan for all switches, in terms of the problem's entries. The planners make one
 * sequence of days for problem_in_series(), and a parallel plan spreads those over the switches. */
#pragma once

#include "base/random.h"
#include "ocs/plan/partial_schedule.h"

/* A circuit with times of its own. It is dark for a night from `start`. */
struct parallel_plan_circuit {
    int64_t start, end;
    uint32_t entry;
    uint32_t on_switch;
};

struct parallel_plan {
    const struct problem *problem;
    enum partial_state state; /* unless this is PARTIAL_DONE, there is no plan */
    int64_t total;
    int64_t packet_end; /* a time by which the packet switch has carried the rest, or 0 */
    bool has_multicast;

    /* It has days, each of which follows a night for all its circuits, or else circuits. */
    size_t day_count;
    struct partial_day *days;
    size_t circuit_count;
    struct parallel_plan_circuit *circuits;
};

/* Returns a plan that is done, and has nothing in it. */
struct parallel_plan *parallel_plan_create(const struct problem *problem);
void parallel_plan_destroy(struct parallel_plan *plan);

/* Both copy the days of a finished `series`. The first gives each to the switch that is free first,
 * so equal days go to the switches in turn. The second fills one switch after another up to the
 * earliest end that holds all days. A day that reaches past that end goes on in the next switch,
 * which costs a night. That is McNaughton's wrap-around rule. */
struct parallel_plan *parallel_plan_deal(const struct problem *problem,
                                         const struct partial_schedule *series);
struct parallel_plan *parallel_plan_wrap(const struct problem *problem,
                                         const struct partial_schedule *series);

/* Shuffles the days of `series`, which is done and has no multicast. Then swaps random pairs of
 * them, as long as that does not make parallel_plan_wrap() end later. */
void parallel_plan_order_for_wrap(const struct problem *problem, struct partial_schedule *series,
                                  struct random *random);

/* Appends a copy of the day, without its NO_ENTRY. The caller keeps `total`. */
void parallel_plan_add_day(struct parallel_plan *plan, const struct partial_day *day);

/* Sorts them by switch, and then by start. */
void parallel_plan_sort_circuits(struct parallel_plan *plan);

static inline int64_t parallel_plan_total(const struct parallel_plan *plan)
{
    return plan && plan->state == PARTIAL_DONE ? plan->total : NEVER;
}

/* Returns the better plan, and destroys the other. `other` wins if it is shorter, or if
 * `incumbent` is NULL. Either may be NULL. */
struct parallel_plan *parallel_plan_keep_better(struct parallel_plan *incumbent,
                                                struct parallel_plan *other);
