#include "sim/cluster/needs.h"

#include <math.h>

/* No node is taken to be larger, and a job that asks for twice as much fits none. */
#define MEMORY_MAX 4e18

struct amount amount_of_node(const struct cluster_node *node)
{
    return (struct amount){node->slots, (int64_t)fmin(node->size.memory, MEMORY_MAX), node->gpus};
}

struct needs needs_of(uint32_t cpus, double memory, uint32_t gpus, uint32_t nodes,
                      bool is_exclusive, struct amount largest)
{
    double limit = (double)largest.memory;
    double bytes = memory > 1 && limit > 0 ? memory : memory * limit;
    gpus = largest.gpus ? gpus : 0;
    double parts = nodes;
    if (gpus && !nodes)
        parts = ceil(fmax(fmax(cpus / (double)largest.cpus, gpus / (double)largest.gpus),
                          bytes / fmax(limit, 1)));
    uint32_t pieces = parts > 0 && parts < cpus ? (uint32_t)parts : cpus;
    return (struct needs){.piece = {howmany(cpus, pieces),
                                    (int64_t)fmin(bytes / pieces, 2 * MEMORY_MAX),
                                    howmany(gpus, pieces)},
                          .pieces = pieces,
                          .cpus = cpus,
                          .gpus = gpus,
                          .is_spread = parts > 0,
                          .is_exclusive = is_exclusive};
}

uint32_t needs_nodes(const struct needs *needs, struct amount size)
{
    int64_t each = needs_pieces_in(needs, size, size);
    return each ? (uint32_t)howmany(needs->pieces, each) : 0;
}
