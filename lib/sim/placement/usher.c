#include "sim/placement/usher.h"

#include "base/mem.h"

void usher_start(struct usher *usher, const struct sim *sim, bool by_job)
{
    *usher = (struct usher){.lanes = lanes_create(sim, by_job),
                            .vacancies = vacancies_create(sim),
                            .askers = mem_array(uint32_t, sim->nodes_max),
                            .is_freed = mem_array(bool, sim->nodes_max)};
    league_start(&usher->waiters);
    league_start(&usher->runners);
}

void usher_destroy(struct sim *sim)
{
    struct usher *usher = sim->state;
    lanes_destroy(usher->lanes);
    vacancies_destroy(usher->vacancies);
    league_free(&usher->waiters);
    league_free(&usher->runners);
    shares_gauge_free(&usher->shares);
    fifo_free(&usher->fresh);
    fifo_free(&usher->freed);
    idmap_free(&usher->jobs);
    free(usher->askers);
    free(usher->is_freed);
    free(usher);
}

/* A task that has finished no longer leads to its job, so jobs are also kept by `id`. */
static void note_job(struct usher *usher, struct job *job, uint64_t id)
{
    struct usher_job *own = (struct usher_job *)job->own;
    uint64_t demand = job->waiting + job->running;
    if (!own->demand)
        idmap_put(&usher->jobs, id, job);
    if (!demand)
        idmap_remove(&usher->jobs, id);
    shares_gauge_move(&usher->shares, own->demand, demand);
    own->demand = demand;
    league_update(&usher->waiters, &own->as_waiter, job, job->waiting);
    league_update(&usher->runners, &own->as_runner, job, job->running);
}

static void note_node(const struct sim *sim, uint32_t node)
{
    struct usher *usher = sim->state;
    const struct sim_node *state = &sim->node_states[node];
    vacancies_set(usher->vacancies, node, state->free && state->mode == NODE_AWAKE);
}

static void note_freed(const struct sim *sim, uint32_t node)
{
    struct usher *usher = sim->state;
    note_node(sim, node);
    if (!usher->is_freed[node])
        fifo_push(&usher->freed, uint32_t, node);
    usher->is_freed[node] = true;
}

void usher_offer(struct sim *sim, struct task *task)
{
    struct usher *usher = sim->state;
    note_job(usher, task->owner, task->job);
    lanes_add(usher->lanes, task);
    fifo_push(&usher->fresh, struct task *, task);
}

void usher_next(struct sim *sim, uint32_t node, const struct task *finished)
{
    struct usher *usher = sim->state;
    struct job *job = finished ? idmap_get(&usher->jobs, finished->job) : NULL;
    if (job)
        note_job(usher, job, finished->job);
    /* New slots have nothing to ask for unless tasks wait. Those to come will look for them. */
    if (finished || sim->waiting)
        note_freed(sim, node);
    else
        note_node(sim, node);
}

void usher_open(struct sim *sim)
{
    struct usher *usher = sim->state;
    if (!sim->is_snapshot)
        return;
    struct job *job = NULL;
    TAILQ_FOREACH (job, &sim->jobs, link)
        if (job->running)
            note_job(usher, job, TAILQ_FIRST(&job->runners)->job);
    usher->slots_asleep = 0;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        note_node(sim, node);
        if (sim->node_states[node].mode != NODE_AWAKE)
            usher->slots_asleep += sim_slots(sim, node);
    }
}

void usher_close(struct sim *sim)
{
    struct usher *usher = sim->state;
    usher->fresh.count = 0;
    while (usher->freed.count)
        usher->is_freed[fifo_pop(&usher->freed, uint32_t)] = false;
}

void usher_run(struct sim *sim, struct task *task, uint32_t node)
{
    struct usher *usher = sim->state;
    lanes_remove(usher->lanes, task);
    sim_start(sim, task, node, sim->scenario->net_delay);
    note_job(usher, task->owner, task->job);
    note_node(sim, node);
}

void usher_kill(struct sim *sim, struct task *task)
{
    sim_kill(sim, task);
    note_freed(sim, task->node);
    usher_offer(sim, task);
}

static void ask_in_turns(struct sim *sim, usher_asker *ask, size_t count)
{
    const struct usher *usher = sim->state;
    uint32_t *nodes = usher->askers;
    while (count) {
        size_t kept = 0;
        for (size_t i = 0; i < count && sim->waiting; i++)
            if (vacancies_has(usher->vacancies, nodes[i]) && ask(sim, nodes[i]))
                nodes[kept++] = nodes[i];
        count = kept;
    }
}

void usher_ask_freed(struct sim *sim, usher_asker *ask)
{
    struct usher *usher = sim->state;
    for (size_t i = 0; i < usher->freed.count; i++)
        usher->askers[i] = fifo_at(&usher->freed, uint32_t, i);
    ask_in_turns(sim, ask, usher->freed.count);
}

void usher_ask_all(struct sim *sim, usher_asker *ask)
{
    struct usher *usher = sim->state;
    vacancies_list(usher->vacancies, usher->askers);
    ask_in_turns(sim, ask, vacancies_count(usher->vacancies));
}
