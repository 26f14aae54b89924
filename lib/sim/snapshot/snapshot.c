#include "sim/snapshot/snapshot.h"

#include <stdlib.h>

struct cluster_name snapshot_node_name(const struct snapshot *snapshot, uint32_t node)
{
    static const struct cluster unnamed;
    return cluster_name(snapshot->scenario.cluster ?: &unnamed, node);
}

void snapshot_destroy(struct snapshot *snapshot)
{
    if (!snapshot)
        return;
    for (size_t i = 0; i < snapshot->count; i++) {
        struct snapshot_task *entry = &snapshot->tasks[i];
        free(entry->task.prefer);
        free(entry->task.others);
        free(entry->task.names);
        free(entry->name);
        json_decref(entry->given);
        json_decref(entry->command);
    }
    free(snapshot->tasks);
    free(snapshot->asleep);
    free(snapshot->asleep_after);
    result_destroy(snapshot->result);
    cluster_destroy(snapshot->own_cluster);
    free(snapshot);
}
