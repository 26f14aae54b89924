/* Falcon's queue for wide tasks, if it does not matter which slots they get. It counts the free
 * slots, so a task costs the same whatever its cpus. Tasks start when they would if each slot's
 * request were simulated, as in pull.h. */
#pragma once

#include "sim/placement/rate_limiter.h"

struct gang_pool;

/* Returns NULL unless sim_pool_slots() allows it. gang_pool_destroy() takes that too. */
struct gang_pool *gang_pool_create(struct sim *sim, struct rate_limiter limiter);
void gang_pool_destroy(struct gang_pool *pool);

void gang_pool_offer(struct sim *sim, struct gang_pool *pool, struct task *task);
void gang_pool_finish(struct sim *sim, struct gang_pool *pool, const struct task *task);
