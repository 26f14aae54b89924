#include "a2a/bound/dual_bound.h"

#include <string.h>

#include "base/mem.h"
#include "base/number.h"

/* A cost has the number of cables in this many low bits, and the weight above them. */
enum { LENGTH_BITS = 16 };

struct dual_bound_label {
    uint64_t cost;
    uint32_t arc;
    uint32_t before; /* the previous state */
};

struct dual_bound_tree dual_bound_tree_create(const struct network *network)
{
    size_t switches = network->fabric->switch_count;
    return (struct dual_bound_tree){network, mem_array(struct dual_bound_label, 2 * switches),
                                    .route = mem_array(uint32_t, switches)};
}

void dual_bound_tree_free(struct dual_bound_tree *tree)
{
    free(tree->states);
    heap_free(&tree->frontier);
    free(tree->route);
}

void dual_bound_tree_build(struct dual_bound_tree *tree, const uint32_t *weights, uint32_t from)
{
    const struct network *network = tree->network;
    memset(tree->states, 0xff, 2 * (size_t)network->fabric->switch_count * sizeof *tree->states);
    tree->states[2 * from].cost = 0;
    heap_push(&tree->frontier, 0, &tree->states[2 * from]);
    while (tree->frontier.count) {
        uint64_t so_far = (uint64_t)tree->frontier.entries[0].key;
        const struct dual_bound_label *at = heap_pop(&tree->frontier);
        uint32_t state = (uint32_t)(at - tree->states);
        if (so_far > at->cost)
            continue;
        FOR_EACH_STEP (step, &network->cables, state / 2) {
            uint32_t next = network_advance(network, state, step->arc, step->to);
            uint64_t cost = so_far + ((uint64_t)weights[step->arc] << LENGTH_BITS) + 1;
            if (next == FABRIC_NONE || cost >= tree->states[next].cost)
                continue;
            tree->states[next] = (struct dual_bound_label){cost, step->arc, state};
            heap_push(&tree->frontier, (int64_t)cost, &tree->states[next]);
        }
    }
}

static const struct dual_bound_label *label_at(const struct dual_bound_tree *tree, uint32_t to)
{
    const struct dual_bound_label *both = &tree->states[2 * to];
    return &both[both[1].cost < both[0].cost];
}

uint64_t dual_bound_tree_distance(const struct dual_bound_tree *tree, uint32_t to)
{
    return label_at(tree, to)->cost >> LENGTH_BITS;
}

const uint32_t *dual_bound_tree_route(struct dual_bound_tree *tree, uint32_t to, uint32_t *length)
{
    const struct dual_bound_label *at = label_at(tree, to);
    *length = at->cost % (1 << LENGTH_BITS);
    for (uint32_t i = *length; i-- > 0; at = &tree->states[at->before])
        tree->route[i] = at->arc;
    return tree->route;
}

unsigned __int128 dual_bound_total_distance(const struct network *network, const uint32_t *weights)
{
    AUTO(dual_bound_tree_free) struct dual_bound_tree tree = dual_bound_tree_create(network);
    unsigned __int128 total_distance = 0;
    for (uint32_t from = 0; from < network->site_count; from++) {
        dual_bound_tree_build(&tree, weights, network->sites[from].switch_index);
        for (uint32_t to = 0; to < network->site_count; to++)
            total_distance += (unsigned __int128)network_demand(network, from, to) *
                              dual_bound_tree_distance(&tree, network->sites[to].switch_index);
    }
    return total_distance;
}

static uint32_t bound_of(const struct network *network, const uint32_t *weights)
{
    uint64_t total_weight = 0;
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        total_weight += weights[arc];
    if (!total_weight)
        return 0;
    return (uint32_t)((dual_bound_total_distance(network, weights) + total_weight - 1) /
                      total_weight);
}

bool dual_bound_improve(const struct network *network, const uint32_t *weights, struct proof *proof)
{
    uint32_t phases = bound_of(network, weights);
    if (phases <= proof->phases)
        return false;
    *proof = (struct proof){phases, PROOF_DUAL,
                            mem_resize(proof->weights, network->arc_count, sizeof *weights)};
    uint32_t divisor = 0;
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        divisor = number_common_divisor(divisor, weights[arc]);
    for (uint32_t arc = 0; divisor && arc < network->arc_count; arc++)
        proof->weights[arc] = weights[arc] / divisor;
    return true;
}
