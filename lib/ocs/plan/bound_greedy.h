/* The first partial of `best`. It takes Eclipse's step with another measure of progress: the fall
 * in the lower bound of what is left. So finishing an entry saves a night, and a port counts for
 * more the less time it has to spare. */
#pragma once

#include "ocs/plan/partial_schedule.h"

struct bound_greedy_tuning {
    double slack_scale; /* a port with this many mean entries to spare counts for a sixteenth */
    double bonus;       /* for finishing an entry, in nights */
    bool multicast;     /* a sender among several receivers */
};

void bound_greedy_plan(struct partial_schedule *partial, const struct bound_greedy_tuning *tuning);
