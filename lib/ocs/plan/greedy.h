/* The greedy planners. Each repeatedly searches for the next day, a matching and a duration, with
 * the most utility for each unit of time, night included. */
#pragma once

#include "ocs/plan/partial_schedule.h"

/* Eclipse (Bojja Venkatakrishnan et al., 2016), for which the utility is the traffic served. */
partial_planner eclipse_plan;

struct greedy_tuning {
    double slack_scale; /* a port with this many mean entries of slack has priority 1/16 */
    double bonus;       /* for finishing an entry, in nights */
    bool multicast;     /* a sender may have several receivers */
};

/* Like Eclipse, this takes the best next day, but it measures progress by the fall in the lower
 * bound of the remaining demand. So finishing an entry saves a night, and a port with less slack
 * has a higher priority. */
struct partial_schedule *greedy_plan(const struct problem *problem,
                                     const struct greedy_tuning *tuning, int64_t cutoff);
