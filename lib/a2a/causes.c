#include "a2a/causes.h"

#include "base/mem.h"

static void add_group(struct causes *causes, const struct cuts *cuts, uint32_t cut, bool *named)
{
    const struct network *network = cuts->network;
    struct cause cause = {.cut = cuts->items[cut]};
    bool is_news = false; /* a group may be the same in several layers */
    for (uint32_t i = 0; i < network->site_count; i++) {
        if (!cuts_contains(cuts, cut, network->sites[i].home))
            continue;
        *mem_append(cause.leaves, cause.leaf_count) = network->sites[i].home;
        is_news |= !named[i];
        named[i] = true;
    }
    if (is_news)
        *mem_append(causes->groups, causes->group_count) = cause;
    else
        free(cause.leaves);
}

struct causes causes_find(const struct network *network, uint32_t equation1,
                          const struct proof *proof)
{
    struct causes causes = {0};
    struct cuts cuts = cuts_create(network);
    bool *named = mem_array(bool, network->site_count);
    for (uint32_t cut = 0; equation1 > network->fabric->rank_count && cut < cuts.count; cut++)
        if (cuts_phases(&cuts, cut) == equation1)
            add_group(&causes, &cuts, cut, named);
    for (uint32_t i = 0; proof->tolls && i < network->fabric->link_count; i++)
        if (proof->tolls[2 * i] || proof->tolls[2 * i + 1])
            *mem_append(causes.links, causes.link_count) = i;
    free(named);
    cuts_free(&cuts);
    return causes;
}

void causes_free(struct causes *causes)
{
    for (uint32_t i = 0; i < causes->group_count; i++)
        free(causes->groups[i].leaves);
    free(causes->groups);
    free(causes->links);
}
