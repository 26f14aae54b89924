#include "fabric/adjacency.h"

#include "base/mem.h"

static bool is_listed(const struct fabric_link *link, enum adjacency_scope scope)
{
    return link->ends[0] != link->ends[1] && (link->up || scope == ADJACENCY_AS_BUILT);
}

struct adjacency adjacency_create(const struct fabric *fabric, enum adjacency_scope scope)
{
    uint32_t arcs = 2 * fabric->link_count;
    uint32_t *starts = mem_array(uint32_t, fabric->switch_count + 1);
    for (uint32_t arc = 0; arc < arcs; arc++)
        starts[fabric->links[arc / 2].ends[arc % 2] + 1] +=
            is_listed(&fabric->links[arc / 2], scope);
    AUTO_FREE uint32_t *next = mem_array(uint32_t, 2 * (size_t)fabric->switch_count);
    uint32_t *next_sorted = next + fabric->switch_count;
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        starts[i + 1] += starts[i];
        next[i] = next_sorted[i] = starts[i];
    }
    AUTO_FREE uint32_t *by_start = mem_array(uint32_t, arcs);
    for (uint32_t arc = 0; arc < arcs; arc++)
        if (is_listed(&fabric->links[arc / 2], scope))
            by_start[next[fabric->links[arc / 2].ends[arc % 2]]++] = arc;
    /* Reversing the arcs in that order sorts each list by the switch that it leads to. */
    struct adjacency_step *steps = mem_array(struct adjacency_step, arcs);
    for (uint32_t i = 0; i < starts[fabric->switch_count]; i++) {
        uint32_t back = by_start[i] ^ 1;
        const uint32_t *ends = fabric->links[back / 2].ends;
        steps[next_sorted[ends[back % 2]]++] = (struct adjacency_step){back, ends[!(back % 2)]};
    }
    return (struct adjacency){starts, steps};
}

void adjacency_free(struct adjacency *adjacency)
{
    free(adjacency->starts);
    free(adjacency->steps);
}

uint32_t adjacency_bfs(const struct adjacency *adjacency, uint32_t *order, uint32_t count,
                       uint32_t *hops)
{
    for (uint32_t i = 0; i < count; i++)
        hops[order[i]] = 0;
    for (uint32_t i = 0; i < count; i++) {
        FOR_EACH_STEP (step, adjacency, order[i]) {
            if (hops[step->to] != FABRIC_NONE)
                continue;
            hops[step->to] = hops[order[i]] + 1;
            order[count++] = step->to;
        }
    }
    return count;
}
