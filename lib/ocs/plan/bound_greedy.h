/* The greedy heuristic that gives `best` its first schedule. Like Eclipse it takes the best next
 * day, but it measures progress by the fall in the lower bound of the remaining demand. So
 * finishing an entry saves a night, and a port with less slack has a higher priority. */
#pragma once

#include "ocs/plan/partial_schedule.h"

struct bound_greedy_tuning {
    double slack_scale; /* a port with this many mean entries of slack has priority 1/16 */
    double bonus;       /* for finishing an entry, in nights */
    bool multicast;     /* a sender may have several receivers */
};

void bound_greedy_plan(struct partial_schedule *partial, const struct bound_greedy_tuning *tuning);
