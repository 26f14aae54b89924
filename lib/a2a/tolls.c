#include "a2a/tolls.h"

#include <string.h>

#include "base/heap.h"
#include "base/mem.h"

/* A cost is the toll above this many bits, and the number of cables below. */
enum { LENGTH_BITS = 16 };

struct arrival {
    uint64_t cost;
    uint32_t arc;
    uint32_t before; /* the state */
};

struct tolls_tree {
    const struct network *network;
    struct arrival *states;
    struct heap frontier; /* states, by their cost */
    uint32_t *route;
};

struct tolls_tree *tolls_tree_create(const struct network *network)
{
    struct tolls_tree *tree = mem_new(struct tolls_tree);
    tree->network = network;
    tree->states = mem_array(struct arrival, 2 * (size_t)network->fabric->switch_count);
    tree->route = mem_array(uint32_t, network->fabric->switch_count);
    return tree;
}

void tolls_tree_destroy(struct tolls_tree *tree)
{
    if (!tree)
        return;
    free(tree->states);
    heap_free(&tree->frontier);
    free(tree->route);
    free(tree);
}

void tolls_tree_grow(struct tolls_tree *tree, const uint32_t *tolls, uint32_t from)
{
    const struct network *network = tree->network;
    memset(tree->states, 0xff, 2 * (size_t)network->fabric->switch_count * sizeof *tree->states);
    tree->states[2 * from].cost = 0;
    heap_push(&tree->frontier, 0, &tree->states[2 * from]);
    while (tree->frontier.count) {
        uint64_t so_far = (uint64_t)tree->frontier.entries[0].key;
        const struct arrival *at = heap_pop(&tree->frontier);
        uint32_t state = (uint32_t)(at - tree->states);
        if (so_far > at->cost)
            continue;
        FOR_EACH_STEP (step, &network->cables, state / 2) {
            uint32_t next = network_advance(network, state, step->arc, step->to);
            uint64_t cost = so_far + ((uint64_t)tolls[step->arc] << LENGTH_BITS) + 1;
            if (next == FABRIC_NONE || cost >= tree->states[next].cost)
                continue;
            tree->states[next] = (struct arrival){cost, step->arc, state};
            heap_push(&tree->frontier, (int64_t)cost, &tree->states[next]);
        }
    }
}

static const struct arrival *arrival_at(const struct tolls_tree *tree, uint32_t to)
{
    const struct arrival *both = &tree->states[2 * to];
    return &both[both[1].cost < both[0].cost];
}

uint64_t tolls_tree_price(const struct tolls_tree *tree, uint32_t to)
{
    return arrival_at(tree, to)->cost >> LENGTH_BITS;
}

const uint32_t *tolls_tree_route(struct tolls_tree *tree, uint32_t to, uint32_t *length)
{
    const struct arrival *at = arrival_at(tree, to);
    *length = at->cost % (1 << LENGTH_BITS);
    for (uint32_t i = *length; i-- > 0; at = &tree->states[at->before])
        tree->route[i] = at->arc;
    return tree->route;
}

static uint32_t bound_of(const struct network *network, const uint32_t *tolls)
{
    uint64_t intake = 0;
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        intake += tolls[arc];
    if (!intake)
        return 0;
    struct tolls_tree *tree = tolls_tree_create(network);
    unsigned __int128 paid = 0;
    for (uint32_t from = 0; from < network->site_count; from++) {
        tolls_tree_grow(tree, tolls, network->sites[from].home);
        for (uint32_t to = 0; to < network->site_count; to++)
            paid += (unsigned __int128)network_demand(network, from, to) *
                    tolls_tree_price(tree, network->sites[to].home);
    }
    tolls_tree_destroy(tree);
    return (uint32_t)((paid + intake - 1) / intake);
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

bool tolls_improve(const struct network *network, const uint32_t *tolls, struct proof *proof)
{
    uint32_t phases = bound_of(network, tolls);
    if (phases <= proof->phases)
        return false;
    *proof = (struct proof){phases, PROOF_TOLLS,
                            mem_resize(proof->tolls, network->arc_count, sizeof *tolls)};
    uint32_t divisor = 0;
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        divisor = common_divisor(divisor, tolls[arc]);
    for (uint32_t arc = 0; divisor && arc < network->arc_count; arc++)
        proof->tolls[arc] = tolls[arc] / divisor;
    return true;
}
