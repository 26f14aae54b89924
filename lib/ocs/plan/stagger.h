/* For switches whose unchanged circuits stay lit: turns days into circuits with times of their own.
 */
#pragma once

#include "ocs/plan/parallel_plan.h"

/* Takes over a plan of days, and returns it or a shorter one. Each port keeps the order of its
 * circuits on each switch. But a circuit starts as soon as both its ports are free, ends with its
 * traffic, and has no second night if it goes on in the next day. */
struct parallel_plan *stagger_days(struct parallel_plan *plan);

/* Takes over a plan of circuits that start at multiples of `step`, and returns one in which
 * each starts as early as that rule allows. */
struct parallel_plan *stagger_circuits(struct parallel_plan *plan, int64_t step);

/* Each time at which a circuit starts becomes a day of the schedule, and each day lists all ports.
 * To keep a schedule of about that many circuits and that total small, its circuits start only at
 * multiples of the time that this returns. `days` are those that the plan has anyway, or 0. */
int64_t stagger_step(const struct problem *problem, size_t circuits, size_t days, int64_t total);

static inline int64_t stagger_round_up(int64_t time, int64_t step)
{
    return step == 1 ? time : (time + step - 1) / step * step;
}
