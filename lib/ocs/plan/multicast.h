/* Extends a matching to a multicast day: a sender with time to spare takes on more receivers. It
 * takes only as many as it can finish, so it does not matter how they divide its rate. */
#pragma once

#include "ocs/plan/candidates.h"

/* Makes a day of at most `duration` from the list's matching, and returns its weight. */
double multicast_fill(const struct candidates *list, int64_t duration, struct partial_day *day);

/* Returns whether a day from multicast_fill() gives any sender several receivers. */
bool multicast_is_used(const struct problem *problem, const struct partial_day *day);
