/* The fixed all-to-all patterns: linear shift, XOR and bandwidth-optimal (bo). They number the
 * hosts leaf by leaf and pod by pod, whatever their ranks, since that suits them best. */
#pragma once

#include "a2a/cuts.h"
#include "a2a/planners/planner.h"
#include "a2a/planners/router.h"

struct pattern {
    enum planner_method method;
    struct cuts cuts;
    uint32_t hosts;
    uint32_t steps;
    uint16_t *ranks;    /* the rank of each host number */
    uint16_t *reversed; /* the same, with the digits of the number reversed */
    struct plan_flow *flows;
};

struct pattern pattern_create(enum planner_method method, const struct network *network);
void pattern_free(struct pattern *pattern);

/* Returns the flows of one step. They are valid until the next call. */
struct router_step pattern_step(const struct pattern *pattern, uint32_t index);

/* Returns the phases as the paper on fault-adaptive scheduling counts them: each step lasts as long
 * as its fullest group of cables needs. Routes that achieve this may not exist. */
uint32_t pattern_count_phases(enum planner_method method, const struct network *network);

/* Fills the plan with flows whose `route` is an index into `routes`. */
void pattern_fill(struct plan *plan, enum planner_method method, struct routes *routes,
                  struct planner_context *context);
