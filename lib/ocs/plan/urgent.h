/* The first draft of `best`. It takes Eclipse's step with another measure of progress: the fall in
 * the lower bound of what is left. So finishing an entry saves a night, and a line counts for more
 * the less time it has to spare. */
#pragma once

#include "ocs/plan/draft.h"

struct urgent_temper {
    double patience; /* a line with this many mean entries to spare counts for a sixteenth */
    double bonus;    /* for finishing an entry, in nights */
    bool may_share;  /* a sender among several receivers */
};

void urgent_plan(struct draft *draft, const struct urgent_temper *temper);
