/* The resources that a node has and that a task needs, and the one test of whether a task fits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum resource { RESOURCE_CPUS, RESOURCE_MEMORY, RESOURCE_COUNT };

/* Where a scheduler hands out slots, `cpus` counts slots. */
struct resources {
    union {
        struct {
            double cpus;
            double memory; /* bytes */
        };
        double of[RESOURCE_COUNT];
    };
};

static inline bool resources_fit(struct resources need, struct resources room)
{
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        if (need.of[r] > room.of[r])
            return false;
    return true;
}

/* Returns `sum` plus `times` times `amount`. `times` may be negative. */
static inline struct resources resources_add(struct resources sum, double times,
                                             struct resources amount)
{
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        sum.of[r] += times * amount.of[r];
    return sum;
}

/* Returns how many times `need` fits into `room`, and at most `most`. */
static inline uint32_t resources_count(struct resources need, struct resources room, uint32_t most)
{
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        if (most * need.of[r] > room.of[r])
            most = room.of[r] > 0 ? (uint32_t)(room.of[r] / need.of[r]) : 0;
    return most;
}
