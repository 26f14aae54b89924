/* Multicast days: a sender with time to spare takes on more receivers. It takes only those that it
 * can all finish, so that it does not matter how they divide its rate. */
#pragma once

#include "ocs/plan/candidates.h"

/* Makes a day of at most `duration` from the list's matching, and returns its weight. */
double multicast_fill(const struct candidates *list, int64_t duration, struct partial_day *day);

/* Whether a day from multicast_fill() has a sender twice. */
bool multicast_is_used(const struct problem *problem, const struct partial_day *day);
