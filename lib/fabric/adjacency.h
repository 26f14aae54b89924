/* The adjacency lists of a fabric: for each switch, the cables that leave it. An arc is a cable in
 * one direction. Its number is twice the index of the cable, plus the end that it starts from, so
 * `arc ^ 1` is the reverse arc. */
#pragma once

#include "fabric/fabric.h"

struct adjacency_step {
    uint32_t arc;
    uint32_t to;
};

/* The steps from switch S are steps[starts[S]] up to steps[starts[S + 1]], in order of `to`. */
struct adjacency {
    uint32_t *starts;
    struct adjacency_step *steps;
};

#define FOR_EACH_STEP(step, adjacency, from)                                                       \
    for (const struct adjacency_step *(step) = adjacency_first(adjacency, from);                   \
         (step) < adjacency_first(adjacency, (from) + 1); (step)++)

static inline const struct adjacency_step *adjacency_first(const struct adjacency *adjacency,
                                                           uint32_t from)
{
    return &adjacency->steps[adjacency->starts[from]];
}

static inline uint32_t adjacency_count(const struct adjacency *adjacency, uint32_t from)
{
    return adjacency->starts[from + 1] - adjacency->starts[from];
}

enum adjacency_scope { ADJACENCY_LIVE, ADJACENCY_AS_BUILT };

/* Builds the lists. A cable from a switch to itself is left out. */
struct adjacency adjacency_create(const struct fabric *fabric, enum adjacency_scope scope);
void adjacency_free(struct adjacency *adjacency);

/* Searches breadth first from the `count` switches at the start of `order`, and appends each switch
 * that it reaches. Sets their `hops`, which must be FABRIC_NONE before, and returns the new
 * count. */
uint32_t adjacency_bfs(const struct adjacency *adjacency, uint32_t *order, uint32_t count,
                       uint32_t *hops);
