/* Where data lies, and what it costs a task to read it: racks, caches and remote storage. */
#pragma once

#include "sim/scenario.h"
#include "sim/task.h"

struct storage;

/* The cluster has scenario->nodes at first, and `nodes_max` in the end. */
struct storage *storage_create(const struct scenario *scenario, uint32_t nodes_max);
void storage_destroy(struct storage *storage);

/* How far `node` is from the nearest of `count` others. */
enum distance storage_distance(const struct scenario *scenario, uint32_t node,
                               const uint32_t *others, uint32_t count);

/* How long a task takes to fetch its data from that far. */
int64_t storage_transfer_time(const struct scenario *scenario, const struct task *task,
                              enum distance distance);

/* Sets the `distance` and `storage` of a task that starts on its `node`. */
void storage_read(struct storage *storage, struct task *task);
