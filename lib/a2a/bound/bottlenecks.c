#include "a2a/bound/bottlenecks.h"

#include "base/mem.h"

static void add_group(struct bottlenecks *bottlenecks, const struct cuts *cuts, uint32_t cut,
                      bool *named)
{
    const struct network *network = cuts->network;
    struct bottleneck cause = {.cut = cuts->items[cut]};
    bool is_new = false; /* a group may be the same in several layers */
    for (uint32_t i = 0; i < network->site_count; i++) {
        if (!cuts_contains(cuts, cut, network->sites[i].switch_index))
            continue;
        *mem_append(cause.leaves, cause.leaf_count) = network->sites[i].switch_index;
        is_new |= !named[i];
        named[i] = true;
    }
    if (is_new)
        *mem_append(bottlenecks->groups, bottlenecks->group_count) = cause;
    else
        free(cause.leaves);
}

struct bottlenecks bottlenecks_find(const struct network *network, uint32_t equation1,
                                    const struct proof *proof)
{
    struct bottlenecks bottlenecks = {0};
    struct cuts cuts = cuts_create(network);
    bool *named = mem_array(bool, network->site_count);
    for (uint32_t cut = 0; equation1 > network->fabric->rank_count && cut < cuts.count; cut++)
        if (cuts_phases(&cuts, cut) == equation1)
            add_group(&bottlenecks, &cuts, cut, named);
    for (uint32_t i = 0; proof->weights && i < network->fabric->link_count; i++)
        if (proof->weights[2 * i] || proof->weights[2 * i + 1])
            *mem_append(bottlenecks.links, bottlenecks.link_count) = i;
    free(named);
    cuts_free(&cuts);
    return bottlenecks;
}

void bottlenecks_free(struct bottlenecks *bottlenecks)
{
    for (uint32_t i = 0; i < bottlenecks->group_count; i++)
        free(bottlenecks->groups[i].leaves);
    free(bottlenecks->groups);
    free(bottlenecks->links);
}
