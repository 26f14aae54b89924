/* Chooses the cheapest days that cover the time which an entry needs: a minimum knapsack problem,
 * solved greedily. Costs are in nanoseconds of the schedule's length. */
#pragma once

#include <stdint.h>

struct cover_item {
    int64_t duration;
    double cost;
    uint32_t day;
};

struct cover_need {
    int64_t time;
    int64_t offload_max; /* how much of `time` may go to the packet switch */
    double offload_cost; /* for each nanosecond that does */
    int64_t stretch_max; /* how much one day may grow; a nanosecond costs 1 */
};

/* Puts the chosen days into `taken`. Returns their number, or -1 if the need cannot be met. It
 * overwrites `items`. */
int cover_choose(struct cover_item *items, uint32_t count, const struct cover_need *need,
                 uint32_t *taken);
