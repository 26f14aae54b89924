#include "a2a/bound/entry_bound.h"

#include <string.h>

#include "a2a/bound/dual_bound.h"
#include "base/mem.h"
#include "base/number.h"

/* Returns for each arc a number of which its load is a multiple, or 0 if no flow can use it. */
static uint32_t *find_load_units(const struct network *network)
{
    size_t states = 2 * (size_t)network->fabric->switch_count;
    uint32_t *units = mem_array(uint32_t, network->arc_count);
    AUTO_FREE uint32_t *queue = mem_array(uint32_t, states);
    AUTO_FREE uint32_t *seen = mem_array(uint32_t, states); /* by which site, from 1 */
    for (uint32_t site = 0; site < network->site_count; site++) {
        seen[queue[0] = 2 * network->sites[site].switch_index] = site + 1;
        for (uint32_t i = 0, count = 1; i < count; i++) {
            FOR_EACH_STEP (step, &network->cables, queue[i] / 2) {
                uint32_t next = network_advance(network, queue[i], step->arc, step->to);
                if (next == FABRIC_NONE)
                    continue;
                units[step->arc] =
                    number_common_divisor(network->sites[site].size, units[step->arc]);
                if (seen[next] != site + 1)
                    seen[queue[count++] = next] = site + 1;
            }
        }
    }
    return units;
}

/* Returns the total weight of the flows that fit in this many phases. */
static unsigned __int128 capacity(const struct fabric *fabric, const uint32_t *units,
                                  const uint32_t *weights, uint64_t phases)
{
    unsigned __int128 total = 0;
    for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++) {
        uint64_t room = phases * fabric_lanes(&fabric->links[arc / 2]);
        if (weights[arc] && units[arc])
            total += (unsigned __int128)weights[arc] * (room - room % units[arc]);
    }
    return total;
}

static void try_weights(const struct network *network, const uint32_t *units,
                        const uint32_t *weights, unsigned __int128 distance, struct proof *proof)
{
    uint32_t phases = proof->phases;
    while (capacity(network->fabric, units, weights, phases) < distance)
        phases++;
    if (phases == proof->phases)
        return;
    *proof = (struct proof){phases, PROOF_ENTRIES,
                            mem_resize(proof->weights, network->arc_count, sizeof *weights)};
    memcpy(proof->weights, weights, network->arc_count * sizeof *weights);
}

void entry_bound_improve(const struct network *network, struct proof *proof)
{
    if (network->flows)
        return;
    AUTO_FREE uint32_t *units = find_load_units(network);
    AUTO_FREE uint32_t *weights = mem_array(uint32_t, network->arc_count);
    if (proof->weights) {
        memcpy(weights, proof->weights, network->arc_count * sizeof *weights);
        try_weights(network, units, weights, dual_bound_total_distance(network, weights), proof);
    }
    for (uint32_t i = 0; i < 2 * network->site_count; i++) {
        const struct network_site *site = &network->sites[i / 2];
        memset(weights, 0, network->arc_count * sizeof *weights);
        FOR_EACH_STEP (step, &network->cables, site->switch_index)
            weights[step->arc ^ i % 2] = 1;
        try_weights(network, units, weights,
                    (uint64_t)site->size * (network->fabric->rank_count - site->size), proof);
    }
}

uint32_t entry_bound(const struct network *network, const struct proof *for_any_routes)
{
    struct proof proof = *for_any_routes;
    size_t size = network->arc_count * sizeof *proof.weights;
    proof.weights = proof.weights ? memcpy(mem_alloc(1, size), proof.weights, size) : NULL;
    entry_bound_improve(network, &proof);
    free(proof.weights);
    return proof.phases;
}
