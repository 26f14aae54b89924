/* For switches whose unchanged circuits stay lit: packs circuits one by one into the times before a
 * deadline at which both their ports are free on one switch. This is open-shop scheduling in which
 * each interruption costs a night. */
#pragma once

#include "ocs/plan/parallel_plan.h"

/* Tries once to meet `bound`. Returns NULL if that fails, or if the problem is too large. */
struct parallel_plan *packing_try_bound(const struct problem *problem, int64_t bound);

/* Takes over a plan, and returns it or a shorter one. The search stops near `bound`, or at a
 * limit on work that depends only on the problem's size. */
struct parallel_plan *packing_improve(struct parallel_plan *best, int64_t bound);
