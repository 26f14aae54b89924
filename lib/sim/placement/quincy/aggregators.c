#include "sim/placement/quincy/aggregators.h"

#include <sys/param.h>

#include "base/mem.h"
#include "sim/placement/quincy/costs.h"
#include "sim/placement/quincy/running_jobs.h"

/* Returns, for each node, the least memory that killing one of its tasks would free. */
static double *least_freed(const struct sim *sim)
{
    double *least = mem_array(double, sim->nodes);
    for (uint32_t node = 0; node < sim->nodes; node++)
        least[node] = sim->node_states[node].used.memory;
    for (struct running_jobs running = {.sim = sim}; running_jobs_next(&running);) {
        const struct task *task = NULL;
        TAILQ_FOREACH (task, &running.job->runners, link)
            least[task->node] = MIN(least[task->node], sim_slot_need(sim, task).memory);
    }
    return least;
}

static void add_nodes(struct aggregators *aggregators, const struct sim *sim, bool may_kill)
{
    AUTO_FREE double *freed =
        may_kill && sim->cluster->most.size.memory > 0 ? least_freed(sim) : NULL;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        const struct sim_node *state = &sim->node_states[node];
        if (state->mode == NODE_AWAKE && (state->free || may_kill))
            aggregators->all[aggregators->count++] = (struct aggregator){
                node, state->free,
                sim_room(sim, node).memory + (freed && !state->free ? freed[node] : 0)};
    }
}

static int compare_aggregators(const void *one, const void *other)
{
    const struct aggregator *a = one;
    const struct aggregator *b = other;
    return COMPARE(a->place, b->place) ?: COMPARE(a->room, b->room);
}

/* Appends `aggregator`, or adds its slots to the last one if that has the same place and room. */
static void merge(struct aggregators *aggregators, struct aggregator aggregator)
{
    if (aggregators->count &&
        compare_aggregators(&aggregators->all[aggregators->count - 1], &aggregator) == 0)
        aggregators->all[aggregators->count - 1].free += aggregator.free;
    else
        aggregators->all[aggregators->count++] = aggregator;
}

/* Adds the racks' aggregators or the cluster's, from the level below, which begins at `first`. */
static void add_level(struct aggregators *aggregators, const struct sim *sim, uint32_t first)
{
    AUTO(aggregators_free)
    struct aggregators level = {
        .all = mem_resize(NULL, aggregators->count - first, sizeof *level.all)};
    for (uint32_t i = first; i < aggregators->count; i++) {
        struct aggregator aggregator = aggregators->all[i];
        aggregator.place = aggregator.place < sim->nodes_max
                               ? quincy_rack_place(sim, aggregator.place)
                               : quincy_cluster_place(sim);
        merge(&level, aggregator);
    }
    qsort(level.all, level.count, sizeof *level.all, compare_aggregators);
    for (uint32_t i = 0; i < level.count; i++)
        merge(aggregators, level.all[i]);
}

void aggregators_build(struct aggregators *aggregators, const struct sim *sim, bool may_kill)
{
    uint32_t places = quincy_cluster_place(sim) + 1;
    *aggregators = (struct aggregators){
        .all = mem_resize(NULL, 3 * (size_t)sim->nodes, sizeof *aggregators->all),
        .first = mem_array(uint32_t, (size_t)places + 1)};
    add_nodes(aggregators, sim, may_kill);
    uint32_t first_rack = aggregators->count;
    add_level(aggregators, sim, 0);
    add_level(aggregators, sim, first_rack);
    for (uint32_t place = 0, aggregator = 0; place <= places; place++) {
        while (aggregator < aggregators->count && aggregators->all[aggregator].place < place)
            aggregator++;
        aggregators->first[place] = aggregator;
    }
    for (uint32_t aggregator = aggregators->count; aggregator-- > 0;)
        if (aggregators_has_smaller(aggregators, aggregator))
            aggregators->all[aggregator - 1].free += aggregators->all[aggregator].free;
}

void aggregators_free(struct aggregators *aggregators)
{
    free(aggregators->all);
    free(aggregators->first);
}

uint32_t aggregators_find(const struct aggregators *aggregators, uint32_t place, double memory)
{
    uint32_t low = aggregators->first[place];
    for (uint32_t high = aggregators->first[place + 1]; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (aggregators->all[middle].room < memory)
            low = middle + 1;
        else
            high = middle;
    }
    return low < aggregators->first[place + 1] ? low : AGGREGATORS_NONE;
}
