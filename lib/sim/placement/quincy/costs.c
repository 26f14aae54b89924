#include "sim/placement/quincy/costs.h"

#include <sys/param.h>

#include "base/clock.h"

uint32_t quincy_place(const struct sim *sim, const struct task *task, uint32_t index)
{
    uint32_t count = task->prefer_count;
    return index < count       ? task->prefer[index]
           : index < 2 * count ? quincy_rack_place(sim, task->prefer[index - count])
                               : quincy_cluster_place(sim);
}

double quincy_data_cost(const struct sim *sim, const struct task *task, enum distance distance)
{
    if (distance == DISTANCE_NODE || !task->prefer_count)
        return 0;
    /* The way through the whole cluster leads to the task's racks too, so it cannot be cheaper. */
    double near = (double)sim_transfer_time(sim, task, DISTANCE_RACK);
    double far = MAX(near, (double)sim_transfer_time(sim, task, DISTANCE_REMOTE));
    /* Of a fetch whose size nobody gave, the task's own length is the only measure. A snapshot
     * lacks that too. */
    if (far == 0) {
        near = (double)(sim->is_snapshot ? SECOND : task->duration);
        far = 2 * near;
    }
    return distance == DISTANCE_RACK ? near : far;
}
