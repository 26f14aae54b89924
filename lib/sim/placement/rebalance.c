/* What the placers do once in a period: trade nodes, and move objects. */

#include <sys/param.h>

#include "base/mem.h"
#include "sim/placement/placers.h"

/* The demand on each of its nodes, if it had `change` more of them. */
static double pressure(const struct placer *placer, int change)
{
    return placer->demand / ((double)placer->node_count + change);
}

/* Nodes go to the placer that is pressed hardest, while some other would be pressed less without.
 */
static void share_out_nodes(struct sim *sim)
{
    const struct placers *placers = sim->state;
    for (;;) {
        const struct placer *needy = placers->each;
        const struct placer *giver = NULL;
        for (const struct placer *at = placers->each; at < placers->each + placers->count; at++) {
            if (pressure(at, 0) > pressure(needy, 0))
                needy = at;
            if (at->node_count > 1 && (!giver || pressure(at, -1) < pressure(giver, -1)))
                giver = at;
        }
        if (!giver || pressure(giver, -1) >= pressure(needy, 0))
            return;
        placers_hand_over(sim, tournament_first(&giver->lightest),
                          (uint32_t)(needy - placers->each));
    }
}

struct use {
    uint64_t object;
    uint32_t count;
};

static int by_popularity(const void *left, const void *right)
{
    const struct use *a = left;
    const struct use *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return (a->object > b->object) - (a->object < b->object);
}

/* Takes the period's uses of the objects on a placer's nodes, and ranks the nodes by their sums. */
static struct use *take_uses(const struct sim *sim, uint32_t placer, struct tournament *coolest,
                             size_t *count)
{
    const struct placers *placers = sim->state;
    struct use *uses = NULL;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        if (placers->owners[node] != placer)
            continue;
        int64_t heat = 0;
        for (struct lru_entry *object = lru_newest(placers->directory, node);
             object && object->uses; object = lru_older(object)) {
            *mem_append(uses, *count) = (struct use){object->key, object->uses};
            heat += object->uses;
            object->uses = 0;
        }
        tournament_set(coolest, node, heat);
    }
    return uses;
}

/* The most popular objects leave the nodes that had more than their share of tasks, for the one
 * that had fewest, if that narrows the gap between the two. */
static void spread_objects(struct sim *sim, uint32_t placer)
{
    const struct placers *placers = sim->state;
    struct tournament coolest = tournament_create(sim->nodes);
    size_t count = 0;
    struct use *uses = take_uses(sim, placer, &coolest, &count);
    double share = 0;
    for (size_t i = 0; i < count; i++)
        share += (double)uses[i].count / placers->each[placer].node_count;
    if (count)
        qsort(uses, count, sizeof *uses, by_popularity);
    for (const struct use *use = uses; count--; use++) {
        struct lru_entry *object = lru_find(placers->directory, use->object);
        int64_t heat = object ? tournament_key(&coolest, object->cache) : 0;
        int64_t least = tournament_first_key(&coolest);
        uint32_t target = tournament_first(&coolest);
        if (!object || heat <= share || use->count >= heat - least)
            continue;
        tournament_set(&coolest, object->cache, heat - use->count);
        tournament_set(&coolest, target, least + use->count);
        placers_migrate(sim, object, target);
    }
    free(uses);
    tournament_free(&coolest);
}

void placers_rebalance(struct sim *sim)
{
    struct placers *placers = sim->state;
    share_out_nodes(sim);
    for (uint32_t placer = 0; placer < placers->count; placer++) {
        placers->each[placer].demand = 0;
        if (sim->scenario->migrate == MIGRATE_GLOBAL)
            spread_objects(sim, placer);
    }
}
