#include "sim/placement/slot_scheduler.h"

#include "base/mem.h"

/* A tier holds the jobs with the same running count. The counts add up to at most the N slots, so
 * there are fewer than sqrt(2N) + 1 tiers. */
struct fair_queue_tier {
    TAILQ_ENTRY(fair_queue_tier) link;
    TAILQ_HEAD(fair_queue_entries, fair_queue_entry) entries;
    uint64_t running;
};

static void fair_queue_free(struct fair_queue *queue)
{
    for (struct fair_queue_tier *tier = TAILQ_FIRST(&queue->tiers), *next; tier; tier = next) {
        next = TAILQ_NEXT(tier, link);
        free(tier);
    }
}

static struct fair_queue_tier *tier_for(struct fair_queue *queue, uint64_t running)
{
    struct fair_queue_tier *above = TAILQ_FIRST(&queue->tiers);
    while (above && above->running < running)
        above = TAILQ_NEXT(above, link);
    if (above && above->running == running)
        return above;
    struct fair_queue_tier *tier = mem_new(struct fair_queue_tier);
    tier->running = running;
    TAILQ_INIT(&tier->entries);
    if (above)
        TAILQ_INSERT_BEFORE(above, tier, link);
    else
        TAILQ_INSERT_TAIL(&queue->tiers, tier, link);
    return tier;
}

static void leave(struct fair_queue *queue, struct fair_queue_entry *entry)
{
    struct fair_queue_tier *tier = entry->tier;
    entry->tier = NULL;
    TAILQ_REMOVE(&tier->entries, entry, link);
    if (TAILQ_EMPTY(&tier->entries)) {
        TAILQ_REMOVE(&queue->tiers, tier, link);
        free(tier);
    }
}

/* Call this whenever the job's running count changes, or whether it belongs in the queue. */
static void fair_queue_update(struct fair_queue *queue, struct fair_queue_entry *entry,
                              struct job *job, bool belongs)
{
    if (entry->tier && (!belongs || entry->running != job->running))
        leave(queue, entry);
    if (belongs && !entry->tier) {
        entry->tier = tier_for(queue, job->running);
        if (job->running < entry->running)
            TAILQ_INSERT_HEAD(&entry->tier->entries, entry, link);
        else
            TAILQ_INSERT_TAIL(&entry->tier->entries, entry, link);
    }
    entry->job = job;
    entry->running = job->running;
}

static const struct fair_queue_entry *first_of(const struct fair_queue_tier *tier)
{
    return tier ? TAILQ_FIRST(&tier->entries) : NULL;
}

const struct fair_queue_entry *fair_queue_first(const struct fair_queue *queue)
{
    return first_of(TAILQ_FIRST(&queue->tiers));
}

const struct fair_queue_entry *fair_queue_next(const struct fair_queue_entry *entry)
{
    return TAILQ_NEXT(entry, link) ?: first_of(TAILQ_NEXT(entry->tier, link));
}

const struct fair_queue_entry *fair_queue_last(const struct fair_queue *queue)
{
    const struct fair_queue_tier *tier = TAILQ_LAST(&queue->tiers, fair_queue_tiers);
    return tier ? TAILQ_LAST(&tier->entries, fair_queue_entries) : NULL;
}

void slot_scheduler_start(struct slot_scheduler *slots, struct sim *sim, bool by_job)
{
    *slots = (struct slot_scheduler){.queues = locality_queues_create(sim, by_job),
                                     .askers = sim_array(sim, uint32_t, sim->nodes_max),
                                     .is_freed = sim_array(sim, bool, sim->nodes_max)};
    free_nodes_start(&slots->free_nodes, sim);
    TAILQ_INIT(&slots->waiters.tiers);
    TAILQ_INIT(&slots->runners.tiers);
}

void slot_scheduler_destroy(struct sim *sim)
{
    struct slot_scheduler *slots = sim->state;
    locality_queues_destroy(slots->queues);
    fair_queue_free(&slots->waiters);
    fair_queue_free(&slots->runners);
    fairness_free(&slots->demands);
    fifo_free(&slots->arrivals);
    fifo_free(&slots->freed);
}

static void update_job(struct slot_scheduler *slots, struct job *job)
{
    struct slot_scheduler_job *own = (struct slot_scheduler_job *)job->own;
    uint64_t demand = job->waiting + job->running;
    if (demand != own->demand)
        fairness_move(&slots->demands, &slots->demands.asked, own->demand, demand);
    own->demand = demand;
    fair_queue_update(&slots->waiters, &own->as_waiter, job, job->waiting);
    fair_queue_update(&slots->runners, &own->as_runner, job, job->running);
}

static void update_node(const struct sim *sim, uint32_t node)
{
    struct slot_scheduler *slots = sim->state;
    const struct sim_node *state = &sim->node_states[node];
    free_nodes_set(&slots->free_nodes, node, state->free && state->mode == NODE_AWAKE);
}

static void mark_freed(const struct sim *sim, uint32_t node)
{
    struct slot_scheduler *slots = sim->state;
    update_node(sim, node);
    if (!slots->is_freed[node])
        fifo_push(&slots->freed, uint32_t, node);
    slots->is_freed[node] = true;
}

void slot_scheduler_offer(struct sim *sim, struct task *task)
{
    struct slot_scheduler *slots = sim->state;
    update_job(slots, task->owner);
    locality_queues_add(slots->queues, task);
    fifo_push(&slots->arrivals, struct task *, task);
}

void slot_scheduler_next(struct sim *sim, uint32_t node, const struct task *finished)
{
    if (finished)
        update_job(sim->state, finished->owner);
    /* A new slot need not ask unless tasks wait. Tasks that come later look for it themselves. */
    if (finished || sim->waiting)
        mark_freed(sim, node);
    else
        update_node(sim, node);
}

void slot_scheduler_begin_round(struct sim *sim)
{
    struct slot_scheduler *slots = sim->state;
    if (!sim->is_snapshot)
        return;
    struct job *job = NULL;
    TAILQ_FOREACH (job, &sim->jobs, link)
        if (job->running)
            update_job(slots, job);
    slots->slots_asleep = 0;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        update_node(sim, node);
        if (sim->node_states[node].mode != NODE_AWAKE)
            slots->slots_asleep += sim_slots(sim, node);
    }
}

void slot_scheduler_end_round(struct sim *sim)
{
    struct slot_scheduler *slots = sim->state;
    slots->arrivals.count = 0;
    while (slots->freed.count)
        slots->is_freed[fifo_pop(&slots->freed, uint32_t)] = false;
}

void slot_scheduler_run(struct sim *sim, struct task *task, uint32_t node)
{
    struct slot_scheduler *slots = sim->state;
    locality_queues_remove(slots->queues, task);
    sim_start(sim, task, node, sim->scenario->net_delay);
    update_job(slots, task->owner);
    update_node(sim, node);
}

void slot_scheduler_kill(struct sim *sim, struct task *task)
{
    sim_kill(sim, task);
    mark_freed(sim, task->node);
    slot_scheduler_offer(sim, task);
}

static void ask_in_turns(struct sim *sim, slot_scheduler_asker *ask, size_t count)
{
    const struct slot_scheduler *slots = sim->state;
    uint32_t *nodes = slots->askers;
    while (count) {
        size_t kept = 0;
        for (size_t i = 0; i < count && sim->waiting; i++)
            if (free_nodes_has(&slots->free_nodes, nodes[i]) && ask(sim, nodes[i]))
                nodes[kept++] = nodes[i];
        count = kept;
    }
}

void slot_scheduler_ask_freed(struct sim *sim, slot_scheduler_asker *ask)
{
    struct slot_scheduler *slots = sim->state;
    for (size_t i = 0; i < slots->freed.count; i++)
        slots->askers[i] = fifo_at(&slots->freed, uint32_t, i);
    ask_in_turns(sim, ask, slots->freed.count);
}

void slot_scheduler_ask_all(struct sim *sim, slot_scheduler_asker *ask)
{
    struct slot_scheduler *slots = sim->state;
    size_t count = 0;
    const struct free_node *entry = NULL;
    TAILQ_FOREACH (entry, &slots->free_nodes.cluster, in_cluster)
        slots->askers[count++] = entry->node;
    ask_in_turns(sim, ask, count);
}
