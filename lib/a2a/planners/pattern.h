/* The fixed patterns. They number hosts leaf by leaf and pod by pod, as suits them best. */
#pragma once

#include "a2a/cuts.h"
#include "a2a/planner_context.h"
#include "a2a/planners/router.h"

enum pattern_kind { PATTERN_SHIFT, PATTERN_XOR, PATTERN_BO };

struct pattern {
    enum pattern_kind kind;
    uint32_t hosts;
    uint32_t steps;
    uint16_t *ranks;    /* of each number */
    uint16_t *reversed; /* of each number with its digits reversed */
    struct plan_flow *flows;
};

struct pattern pattern_create(enum pattern_kind kind, const struct cuts *cuts);
void pattern_free(struct pattern *pattern);

/* Valid until the next. */
struct router_step pattern_step(const struct pattern *pattern, uint32_t index);

/* The paper's count of the phases: each step lasts as long as its fullest group of cables needs.
 * Routes may not exist for that. */
uint32_t pattern_count_phases(enum pattern_kind kind, const struct network *network);

/* Fills the plan with flows whose `route` is an index into `routes`. */
void pattern_fill(struct plan *plan, enum pattern_kind kind, struct routes *routes,
                  struct planner_context *context);
