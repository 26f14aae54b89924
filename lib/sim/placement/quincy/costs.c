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
    /* The cluster's vertex also leads to the task's own racks, so its arc must not be cheaper. */
    double near = (double)sim_transfer_time(sim, task, DISTANCE_RACK);
    double far = MAX(near, (double)sim_transfer_time(sim, task, DISTANCE_REMOTE));
    /* If the input's size is unknown, the task's duration is the only scale for the cost. A
     * snapshot has no durations either, and uses a second. */
    if (far == 0) {
        near = (double)(sim->is_snapshot ? SECOND : task->duration);
        far = 2 * near;
    }
    return distance == DISTANCE_RACK ? near : far;
}
