#include "a2a/tables/updown.h"

#include "base/mem.h"

static int by_level_downward(const void *a, const void *b, void *context)
{
    const struct fabric_switch *switches = context;
    return switches[*(const uint32_t *)b].level - switches[*(const uint32_t *)a].level;
}

struct updown updown_create(const struct fabric *fabric, bool detours)
{
    uint32_t *order = mem_array(uint32_t, fabric->switch_count);
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        order[i] = i;
    qsort_r(order, fabric->switch_count, sizeof *order, by_level_downward, fabric->switches);
    return (struct updown){fabric, adjacency_create(fabric, ADJACENCY_LIVE), detours, order,
                           mem_array(struct updown_reach *, fabric->switch_count)};
}

void updown_free(struct updown *updown)
{
    for (uint32_t i = 0; i < updown->fabric->switch_count; i++)
        free(updown->reaches[i]);
    free(updown->reaches);
    free(updown->highest_first);
    adjacency_free(&updown->cables);
}

/* Searches breadth first from the root, by cables that lead up, or with detours by any. */
static void find_descents(const struct updown *updown, uint32_t root, struct updown_reach *reaches)
{
    const struct fabric_switch *switches = updown->fabric->switches;
    AUTO_FREE uint32_t *queue = mem_array(uint32_t, updown->fabric->switch_count);
    reaches[queue[0] = root] = (struct updown_reach){0, true};
    for (uint32_t i = 0, count = 1; i < count; i++) {
        FOR_EACH_STEP (step, &updown->cables, queue[i]) {
            if (reaches[step->to].descends ||
                (!updown->detours && switches[step->to].level <= switches[queue[i]].level))
                continue;
            reaches[step->to] = (struct updown_reach){reaches[queue[i]].hops + 1, true};
            queue[count++] = step->to;
        }
    }
}

const struct updown_reach *updown_reaches(const struct updown *updown, uint32_t root)
{
    if (updown->reaches[root])
        return updown->reaches[root];
    uint32_t count = updown->fabric->switch_count;
    struct updown_reach *reaches = updown->reaches[root] = mem_array(struct updown_reach, count);
    for (uint32_t i = 0; i < count; i++)
        reaches[i].hops = UPDOWN_FAR;
    find_descents(updown, root, reaches);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = updown->highest_first[i];
        if (reaches[node].descends)
            continue;
        FOR_EACH_STEP (step, &updown->cables, node)
            if (updown_allows(updown, reaches, node, step->to) &&
                reaches[step->to].hops < reaches[node].hops - 1)
                reaches[node].hops = reaches[step->to].hops + 1;
    }
    return reaches;
}
