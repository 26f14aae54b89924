#include "sim/placement/quincy/doors.h"

#include <sys/param.h>

#include "base/mem.h"
#include "sim/placement/quincy/costs.h"
#include "sim/placement/quincy/tour.h"

/* For each node, the memory that any one kill there would free. */
static double *least_freed(const struct sim *sim)
{
    double *least = mem_array(double, sim->nodes);
    for (uint32_t node = 0; node < sim->nodes; node++)
        least[node] = sim->node_states[node].memory;
    for (struct quincy_tour tour = {.sim = sim}; quincy_tour_next(&tour);) {
        const struct task *task = NULL;
        TAILQ_FOREACH (task, &tour.job->runners, link)
            least[task->node] = MIN(least[task->node], sim_memory(sim, task));
    }
    return least;
}

static void add_nodes(struct doors *doors, const struct sim *sim, bool may_kill)
{
    double *freed = may_kill && sim->site->most.memory > 0 ? least_freed(sim) : NULL;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        const struct sim_node *state = &sim->node_states[node];
        if (state->mode == NODE_AWAKE && (state->free || may_kill))
            doors->all[doors->count++] = (struct door){
                node, state->free, sim_room(sim, node) + (freed && !state->free ? freed[node] : 0)};
    }
    free(freed);
}

static int compare_doors(const void *one, const void *other)
{
    const struct door *a = one;
    const struct door *b = other;
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    return (a->room > b->room) - (a->room < b->room);
}

/* Adds `door`, or widens the last if that is its equal. */
static void merge(struct doors *doors, struct door door)
{
    if (doors->count && compare_doors(&doors->all[doors->count - 1], &door) == 0)
        doors->all[doors->count - 1].free += door.free;
    else
        doors->all[doors->count++] = door;
}

/* Gives a rack or the cluster doors for those from `first` on, which are of the level below. */
static void add_level(struct doors *doors, const struct sim *sim, uint32_t first)
{
    struct doors level = {.all = mem_resize(NULL, doors->count - first, sizeof *level.all)};
    for (uint32_t i = first; i < doors->count; i++) {
        struct door door = doors->all[i];
        door.place = door.place < sim->nodes_max ? quincy_rack_place(sim, door.place)
                                                 : quincy_cluster_place(sim);
        merge(&level, door);
    }
    qsort(level.all, level.count, sizeof *level.all, compare_doors);
    for (uint32_t i = 0; i < level.count; i++)
        merge(doors, level.all[i]);
    doors_free(&level);
}

void doors_open(struct doors *doors, const struct sim *sim, bool may_kill)
{
    uint32_t places = quincy_cluster_place(sim) + 1;
    *doors = (struct doors){.all = mem_resize(NULL, 3 * (size_t)sim->nodes, sizeof *doors->all),
                            .first = mem_array(uint32_t, (size_t)places + 1)};
    add_nodes(doors, sim, may_kill);
    uint32_t first_rack = doors->count;
    add_level(doors, sim, 0);
    add_level(doors, sim, first_rack);
    for (uint32_t place = 0, door = 0; place <= places; place++) {
        while (door < doors->count && doors->all[door].place < place)
            door++;
        doors->first[place] = door;
    }
    for (uint32_t door = doors->count; door-- > 0;)
        if (doors_has_lower(doors, door))
            doors->all[door - 1].free += doors->all[door].free;
}

void doors_free(struct doors *doors)
{
    free(doors->all);
    free(doors->first);
}

uint32_t doors_find(const struct doors *doors, uint32_t place, double memory)
{
    uint32_t low = doors->first[place];
    for (uint32_t high = doors->first[place + 1]; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (doors->all[middle].room < memory)
            low = middle + 1;
        else
            high = middle;
    }
    return low < doors->first[place + 1] ? low : NO_DOOR;
}
