/* Places flows in a timetable by local search with ejection chains. A flow that fits no phase takes
 * the place of others. All of those but one must fit somewhere else at once, and that one goes on
 * in the same way. Phases are added when the search becomes too slow. */
#pragma once

#include "a2a/planner_context.h"
#include "a2a/planners/choices.h"
#include "a2a/planners/timetable.h"

struct ejection {
    struct timetable table;
    const struct choices *choices;
    struct plan_flow *waiting; /* the flows without a place; their routes do not matter */
    uint32_t waiting_count;
    bool disturbs_little; /* chains are short, and those that fail are undone */
};

void ejection_free(struct ejection *search);

/* Puts a flow in the first phase from `first` up to `end` in which one of its routes fits. Returns
 * that phase, or else `end`. */
uint32_t ejection_put_within(struct ejection *search, struct plan_flow flow, uint32_t first,
                             uint32_t end);

void ejection_defer(struct ejection *search, struct plan_flow flow);

/* Places the waiting flows. Returns false if it would need more phases than `phases_max`. */
bool ejection_place(struct ejection *search, uint32_t phases_max, struct planner_context *context);
