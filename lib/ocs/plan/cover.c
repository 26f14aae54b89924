/* Items are taken one by one, the cheapest for its duration first. Before each step, every way to
 * finish with a single further item is tried. */
#include "ocs/plan/cover.h"

#include <math.h>
#include <stddef.h>
#include <sys/param.h>

static double cost_of_rest(const struct cover_need *need, int64_t rest)
{
    if (rest <= need->offload_max)
        return (double)MAX(rest, 0) * need->offload_cost;
    int64_t stretch = rest - need->offload_max;
    return stretch > need->stretch_max
               ? INFINITY
               : (double)need->offload_max * need->offload_cost + (double)stretch;
}

int cover_choose(struct cover_item *items, uint32_t count, const struct cover_need *need,
                 uint32_t *taken)
{
    int64_t rest = need->time;
    double spent = 0, least = rest <= need->offload_max ? cost_of_rest(need, rest) : INFINITY;
    int best_count = rest <= need->offload_max ? 0 : -1;
    uint32_t best_last = 0;
    for (int depth = 0; spent < least; depth++) {
        struct cover_item *next = NULL;
        for (struct cover_item *item = items; item < items + count; item++) {
            if (spent + item->cost >= least)
                continue;
            double cost = spent + item->cost + cost_of_rest(need, rest - item->duration);
            if (cost < least) {
                least = cost;
                best_count = depth + 1;
                best_last = item->day;
            }
            if (item->duration < rest && (!next || item->cost * (double)next->duration <
                                                       next->cost * (double)item->duration))
                next = item;
        }
        if (!next)
            break;
        taken[depth] = next->day;
        spent += next->cost;
        rest -= next->duration;
        *next = items[--count];
    }
    if (best_count > 0)
        taken[best_count - 1] = best_last;
    return best_count;
}
