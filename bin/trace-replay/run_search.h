/* The searches of `trace-replay sweep --goal`. Each adds runs to the list, round by round, which
 * differ only in their nodes and seeds. study/size_search.h chooses the sizes. */
#pragma once

#include "run_list.h"
#include "study/advice.h"

/* Judges the runs of the last round, which must all have ended, and lists those of the next.
 * Adds none once every search has ended. */
bool run_search_advance(struct run_list *runs, const struct advice_goal *goal, struct error *error);

/* Makes the result of a run state the search that it is of, or none. A stored one may be of a
 * search for another goal. */
bool run_search_mark(struct run_list_run *run, const struct advice_goal *goal, struct error *error);

/* Puts the runs in the order of the grid, with rising sizes. */
void run_search_sort(struct run_list *runs);
