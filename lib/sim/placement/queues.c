#include "sim/placement/queues.h"

void queues_start(struct sim *sim, struct queues *queues)
{
    queues->nodes = sim_array(sim, struct node_queue, sim->nodes_max);
    const struct steal_options *options = SIM_OPTIONS(sim, steal_options);
    if (options && options->steal) {
        queues->idlest = tournament_create(sim->nodes_max);
        queues->steals = sim_counter(sim, "steals");
    }
}

void queues_destroy(struct sim *sim)
{
    struct queues *queues = sim->state;
    for (uint32_t node = 0; node < sim->nodes_max; node++)
        fifo_free(&queues->nodes[node].tasks);
    tournament_free(&queues->idlest);
}

uint32_t queues_longer(const struct queues *queues, uint32_t a, uint32_t b)
{
    return queues->nodes[b].tasks.count > queues->nodes[a].tasks.count ? b : a;
}

static void notify_change(struct sim *sim, uint32_t node)
{
    const struct queues *queues = sim->state;
    if (queues->changed)
        queues->changed(sim, node);
}

static void set_free(struct queues *queues, uint32_t node, uint32_t free_slots)
{
    queues->nodes[node].free = free_slots;
    if (queues->steals)
        tournament_set(&queues->idlest, node, -(int64_t)free_slots);
}

static struct task *take(struct queues *queues, uint32_t node)
{
    struct fifo *tasks = &queues->nodes[node].tasks;
    if (!tasks->count)
        return NULL;
    queues->queued--;
    return fifo_pop(tasks, struct task *);
}

static bool steal(struct sim *sim, uint32_t thief)
{
    struct queues *queues = sim->state;
    uint32_t victim = queues->pick_victim(sim, thief);
    struct task *task = take(queues, victim);
    if (!task)
        return false;
    ++*queues->steals;
    queues->nodes[victim].load--;
    queues->nodes[thief].load++;
    notify_change(sim, victim);
    if (queues->stolen)
        queues->stolen(sim, task, thief);
    return sim_start(sim, task, thief, sim->scenario->net_delay);
}

static sim_handler on_asking;

/* Finds a task for a free slot of `node`. `asking` is true once its request to steal has arrived.
 * The slot keeps trying to steal, at a round trip for each try, as long as any task waits. */
static void find_work(struct sim *sim, uint32_t node, bool asking)
{
    struct queues *queues = sim->state;
    struct task *task = take(queues, node);
    if (task)
        sim_start(sim, task, node, 0);
    else if (!queues->steals || !queues->queued)
        set_free(queues, node, queues->nodes[node].free + 1);
    else if (!asking)
        sim_send(sim, on_asking, NULL, node);
    else if (!steal(sim, node))
        sim_after(sim, 2 * sim->scenario->net_delay, on_asking, NULL, node);
    notify_change(sim, node);
}

static void on_asking(struct sim *sim, void *item, uint32_t node)
{
    find_work(sim, node, true);
}

static void on_task(struct sim *sim, void *item, uint32_t node)
{
    struct queues *queues = sim->state;
    struct task *task = item;
    task->queued = sim->now;
    fifo_push(&queues->nodes[node].tasks, struct task *, task);
    queues->queued++;
    if (!queues->nodes[node].free) {
        notify_change(sim, node);
        node = queues->steals ? tournament_first(&queues->idlest) : node;
    }
    if (queues->nodes[node].free) {
        set_free(queues, node, queues->nodes[node].free - 1);
        find_work(sim, node, false);
    }
}

void queues_send(struct sim *sim, struct task *task, uint32_t node)
{
    ((struct queues *)sim->state)->nodes[node].load++;
    notify_change(sim, node);
    sim_send(sim, on_task, task, node);
}

void queues_next(struct sim *sim, uint32_t node, const struct task *finished)
{
    ((struct queues *)sim->state)->nodes[node].load -= finished != NULL;
    find_work(sim, node, false);
}
