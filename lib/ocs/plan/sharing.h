/* Multicast days: a sender with time to spare takes on more receivers. It takes only those that it
 * can all finish, so that it does not matter how they divide its rate. */
#pragma once

#include "ocs/plan/shortlist.h"

/* Makes a day of at most `duration` from the list's matching, and returns its weight. */
double sharing_fill(const struct shortlist *list, int64_t duration, struct day *day);

/* Whether a day from sharing_fill() has a sender twice. */
bool sharing_is_used(const struct problem *problem, const struct day *day);
