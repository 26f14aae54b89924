/* Which days an entry should take: a small knapsack, solved greedily. Costs are in nanoseconds of
 * the schedule's length. */
#pragma once

#include <stdint.h>

struct cover_item {
    int64_t duration;
    double cost;
    uint32_t day;
};

struct cover_need {
    int64_t time;
    int64_t offload_max; /* of it that may be left to the packet switch */
    double offload_cost; /* of each nanosecond */
    int64_t stretch_max; /* by which one of the days may grow, at a cost of as much */
};

/* Returns how many days it put into `taken`; or -1, if they cannot meet the need. Spoils `items`.
 */
int cover_choose(struct cover_item *items, uint32_t count, const struct cover_need *need,
                 uint32_t *taken);
