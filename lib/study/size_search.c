#include "study/size_search.h"

#include <math.h>

#include "base/mem.h"

void size_search_free(struct size_search *search)
{
    free(search->outcomes);
}

void size_search_add(struct size_search *search, uint32_t nodes, bool met)
{
    struct size_search_outcome *at = mem_append(search->outcomes, search->count);
    for (; at > search->outcomes && at[-1].nodes > nodes; at--)
        *at = at[-1];
    *at = (struct size_search_outcome){nodes, met};
}

static const struct size_search_outcome *find(const struct size_search *search, uint32_t nodes)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->outcomes[i].nodes == nodes)
            return &search->outcomes[i];
    return NULL;
}

/* Adds the nearest size within the limits, unless it has been tried or is in the round. */
static void propose(const struct size_search *search, struct size_search_round *next, double size)
{
    uint32_t nodes = (uint32_t)fmin(fmax(round(size), search->least), search->most);
    for (size_t i = 0; i < next->count; i++)
        if (next->nodes[i] == nodes)
            return;
    if (!find(search, nodes))
        next->nodes[next->count++] = nodes;
}

static bool has_miss_just_above(const struct size_search *search, uint32_t nodes)
{
    for (uint32_t step = 1; step <= SIZE_SEARCH_NEIGHBOURS; step++) {
        const struct size_search_outcome *above = find(search, nodes + step);
        if (above && !above->met)
            return true;
    }
    return false;
}

/* Proposes sizes between an outcome that meets the goal and the one below it, or else its
 * neighbours. */
static void narrow(const struct size_search *search, const struct size_search_outcome *met,
                   struct size_search_round *next)
{
    double high = met->nodes;
    if (met == search->outcomes) {
        propose(search, next, floor(high / 2));
        propose(search, next, floor(high * 3 / 4));
    } else {
        double low = met[-1].nodes;
        propose(search, next, low + (high - low) / 3);
        propose(search, next, high - (high - low) / 3);
    }
    if (next->count)
        return;
    for (int step = -SIZE_SEARCH_NEIGHBOURS; step <= SIZE_SEARCH_NEIGHBOURS; step++)
        propose(search, next, high + step);
}

struct size_search_round size_search_next(const struct size_search *search)
{
    struct size_search_round next = {0};
    if (!search->count) {
        propose(search, &next, search->start);
        return next;
    }
    for (size_t i = 0; i < search->count; i++) {
        const struct size_search_outcome *outcome = &search->outcomes[i];
        if (!outcome->met)
            continue;
        narrow(search, outcome, &next);
        if (next.count)
            return next;
        if (has_miss_just_above(search, outcome->nodes))
            continue;
        propose(search, &next, 1.1 * outcome->nodes);
        propose(search, &next, 1.25 * outcome->nodes);
        return next;
    }
    double largest = search->outcomes[search->count - 1].nodes;
    propose(search, &next, ceil(1.5 * largest));
    propose(search, &next, 2 * largest);
    return next;
}
