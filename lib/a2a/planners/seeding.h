/* Fills an empty timetable for a start: with a pattern that suits a fat tree, or with an older
 * plan. The flows that do not fit are left waiting. */
#pragma once

#include "a2a/planners/ejection.h"
#include "a2a/planners/planner.h"

/* Starts from a shift, with its steps spread over the timetable's phases. */
void seeding_by_shift(struct ejection *search);

/* Keeps each flow of `old` in its phase, where its route still holds or another fits. `match` leads
 * from the old plan's fabric to this one. The timetable must be by rank, and have the old phases.
 */
void seeding_by_plan(struct ejection *search, const struct plan *old, const struct fabric *fabric,
                     const struct match *match);

/* Places all flows by one of the fixed patterns, where each step takes as many phases as it needs.
 * For `fas`, each step of `bo` takes one, and what does not fit goes to extra phases. The timetable
 * must be by rank. */
void seeding_by_pattern(struct ejection *search, enum planner_method method);
