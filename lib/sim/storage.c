#include "sim/storage.h"

#include <math.h>

#include "base/clock.h"
#include "trace/gen/distribution.h"

static uint32_t rack_of(const struct scenario *scenario, uint32_t node)
{
    return scenario->cluster ? scenario->cluster->rack_of[node]
                             : cluster_usual_rack(node, scenario->nodes, scenario->racks);
}

enum distance storage_distance(const struct scenario *scenario, uint32_t node,
                               const uint32_t *others, uint32_t count)
{
    enum distance distance = count ? DISTANCE_REMOTE : DISTANCE_NO_DATA;
    for (uint32_t i = 0; i < count; i++) {
        if (others[i] == node)
            return DISTANCE_NODE;
        if (rack_of(scenario, others[i]) == rack_of(scenario, node))
            distance = DISTANCE_RACK;
    }
    return distance;
}

int64_t storage_transfer_time(const struct scenario *scenario, const struct task *task,
                              enum distance distance)
{
    if (!task->prefer_count || distance == DISTANCE_NODE)
        return 0;
    bool near = distance == DISTANCE_RACK;
    double bandwidth = near ? scenario->rack_bandwidth : scenario->remote_bandwidth;
    double time = (double)(near ? scenario->rack_fetch : scenario->remote_fetch) +
                  8 * (double)task->input_bytes * SECOND / bandwidth;
    return (int64_t)fmin(time + 0.5, (double)TRACE_TIME_MAX);
}

/* Returns whether the node's cache had the object. Either way, it has it afterwards. */
static bool is_cached(struct storage *storage, uint64_t object, uint32_t node)
{
    if (!storage->scenario->cache)
        return false;
    if (!storage->caches)
        storage->caches = lru_create(storage->nodes_max, storage->scenario->cache);
    uint64_t key = random_mix(object) + node;
    struct lru_entry *entry = lru_find(storage->caches, key);
    if (entry)
        lru_move(storage->caches, entry, node);
    else
        lru_add(storage->caches, key, node);
    return entry != NULL;
}

void storage_read(struct storage *storage, struct task *task)
{
    const struct scenario *scenario = storage->scenario;
    task->distance = storage_distance(scenario, task->node, task->prefer, task->prefer_count);
    task->storage = storage_transfer_time(scenario, task, task->distance);
    if (!task->object)
        return;
    bool hit = is_cached(storage, task->object, task->node);
    if (task->distance == DISTANCE_NO_DATA)
        task->distance = hit ? DISTANCE_NODE : DISTANCE_REMOTE;
    /* Common random numbers: a task's miss costs the same under every scheduler. */
    struct random random = {random_mix(random_mix(~scenario->seed) + task->number)};
    if (!hit)
        task->storage += distribution_draw(scenario->storage.content, &random);
}
