/* Models the time that a task takes to read its data, from a node, a cache or remote storage. */
#pragma once

#include "sim/lru.h"
#include "sim/scenario.h"
#include "sim/task.h"

struct storage {
    const struct scenario *scenario;
    uint32_t nodes_max; /* once the cluster has grown */
    struct lru *caches; /* NULL until the first object is read; the owner destroys it */
};

/* Returns how far `node` is from the nearest of `count` others. */
enum distance storage_distance(const struct scenario *scenario, uint32_t node,
                               const uint32_t *others, uint32_t count);

/* Returns how long a task takes to fetch its data from that distance. */
int64_t storage_transfer_time(const struct scenario *scenario, const struct task *task,
                              enum distance distance);

/* Sets the `distance` and `storage` of a task that starts on its `node`. */
void storage_read(struct storage *storage, struct task *task);
