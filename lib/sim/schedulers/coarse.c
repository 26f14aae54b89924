/* Coarse-grain sharing: jobs queue to acquire whole nodes, near their data if they can, and keep
 * them to themselves until they have no task left. */

#include "base/heap.h"
#include "base/mem.h"
#include "sim/placement/free_nodes.h"
#include "sim/placement/locality_queues.h"
#include "sim/placement/replicas.h"

/* Without --job-nodes, this many jobs of the largest size can run side by side. */
enum { LARGE_JOBS = 4 };

struct coarse_options {
    uint32_t job_nodes; /* or 0 */
};

static SIM_OPTION_GROUP(coarse_options, NULL,
                        SIM_OPTION(coarse_options, job_nodes, "job-nodes", "N",
                                   "the most nodes that coarse gives a job",
                                   .traits = SIM_IN_PLACE));

struct holding {
    STAILQ_ENTRY(holding) link;
    struct coarse_job *owner; /* or NULL */
    uint32_t node;
};

struct coarse_job {
    struct job *job;
    STAILQ_HEAD(, holding) holdings;
    uint32_t count;

    TAILQ_ENTRY(coarse_job) in_queue;
    TAILQ_ENTRY(coarse_job) in_changed;
    bool is_queued;
    bool is_changed;
};

struct coarse {
    struct locality_queues *queues;
    struct free_nodes unheld;
    struct holding *holdings;         /* by node */
    TAILQ_HEAD(, coarse_job) queue;   /* the jobs that want more nodes */
    TAILQ_HEAD(, coarse_job) changed; /* the jobs of which a task came or ended */
};

static void *create(struct sim *sim)
{
    struct coarse *self = sim_new(sim, struct coarse);
    self->queues = locality_queues_create(sim, true);
    free_nodes_start(&self->unheld, sim);
    self->holdings = sim_array(sim, struct holding, sim->nodes_max);
    TAILQ_INIT(&self->queue);
    TAILQ_INIT(&self->changed);
    return self;
}

static void destroy(struct sim *sim)
{
    struct coarse *self = sim->state;
    locality_queues_destroy(self->queues);
}

static struct coarse_job *coarse_job_of(struct job *job)
{
    struct coarse_job *owner = (struct coarse_job *)job->own;
    if (!owner->job) {
        owner->job = job;
        STAILQ_INIT(&owner->holdings);
    }
    return owner;
}

static void set_changed(struct coarse *self, struct coarse_job *owner, bool is_changed)
{
    if (is_changed && !owner->is_changed)
        TAILQ_INSERT_TAIL(&self->changed, owner, in_changed);
    else if (!is_changed && owner->is_changed)
        TAILQ_REMOVE(&self->changed, owner, in_changed);
    owner->is_changed = is_changed;
}

static void set_queued(struct coarse *self, struct coarse_job *owner, bool is_queued)
{
    if (is_queued && !owner->is_queued)
        TAILQ_INSERT_TAIL(&self->queue, owner, in_queue);
    else if (!is_queued && owner->is_queued)
        TAILQ_REMOVE(&self->queue, owner, in_queue);
    owner->is_queued = is_queued;
}

static void hold(struct coarse *self, struct coarse_job *owner, uint32_t node)
{
    self->holdings[node] = (struct holding){.owner = owner, .node = node};
    STAILQ_INSERT_TAIL(&owner->holdings, &self->holdings[node], link);
    owner->count++;
    free_nodes_set(&self->unheld, node, false);
}

static void release(const struct sim *sim, struct coarse_job *owner)
{
    struct coarse *self = sim->state;
    for (struct holding *holding = STAILQ_FIRST(&owner->holdings); holding;
         holding = STAILQ_NEXT(holding, link)) {
        holding->owner = NULL;
        free_nodes_set(&self->unheld, holding->node, !sim->node_states[holding->node].tasks);
    }
    STAILQ_INIT(&owner->holdings);
    owner->count = 0;
}

static void offer(struct sim *sim, struct task *task)
{
    struct coarse *self = sim->state;
    locality_queues_add(self->queues, task);
    set_changed(self, coarse_job_of(task->owner), true);
}

static void next(struct sim *sim, uint32_t node, const struct task *finished)
{
    struct coarse *self = sim->state;
    struct coarse_job *owner = self->holdings[node].owner;
    if (!owner) {
        free_nodes_set(&self->unheld, node, !sim->node_states[node].tasks);
        return;
    }
    bool has_tasks = owner->job->waiting || owner->job->running;
    set_changed(self, owner, has_tasks);
    if (!has_tasks)
        release(sim, owner);
}

/* Returns how many of the task's slots `node` has room for now. */
static uint64_t room_on(const struct sim *sim, const struct task *task, uint32_t node)
{
    const struct sim_node *state = &sim->node_states[node];
    return state->mode == NODE_AWAKE
               ? resources_count(sim_slot_need(sim, task), sim_room(sim, node), state->free)
               : 0;
}

static uint64_t room_of(const struct sim *sim, const struct coarse_job *owner,
                        const struct task *task)
{
    uint64_t room = 0;
    for (const struct holding *at = STAILQ_FIRST(&owner->holdings); at; at = STAILQ_NEXT(at, link))
        room += room_on(sim, task, at->node);
    return room;
}

/* Returns whether the task has all its slots. */
static bool take_slots(struct sim *sim, struct task *task, uint32_t node)
{
    for (uint64_t room = room_on(sim, task, node); room; room--)
        if (sim_start(sim, task, node, sim->scenario->net_delay))
            return true;
    return false;
}

/* Starts the task, first on `node`. Returns false for a gang that the job's nodes cannot hold. */
static bool start(struct sim *sim, const struct coarse_job *owner, struct task *task, uint32_t node)
{
    struct coarse *self = sim->state;
    if (task->cpus > 1 && room_of(sim, owner, task) < task->cpus)
        return false;
    locality_queues_remove(self->queues, task);
    for (const struct holding *at = STAILQ_FIRST(&owner->holdings); !take_slots(sim, task, node);
         at = STAILQ_NEXT(at, link))
        node = at->node;
    return true;
}

static void fill(struct sim *sim, const struct coarse_job *owner)
{
    const struct coarse *self = sim->state;
    for (enum distance reach = DISTANCE_NODE; reach <= DISTANCE_REMOTE; reach++) {
        const struct task *refused = NULL;
        for (const struct holding *at = STAILQ_FIRST(&owner->holdings); at && owner->job->waiting;
             at = STAILQ_NEXT(at, link))
            while (sim->node_states[at->node].free) {
                struct task *task =
                    locality_queues_of_job(self->queues, owner->job, at->node, reach);
                if (!task || task == refused || !start(sim, owner, task, at->node)) {
                    refused = task;
                    break;
                }
            }
    }
}

static uint32_t most_nodes(const struct sim *sim)
{
    return SIM_OPTIONS(sim, coarse_options)->job_nodes ?: (sim->nodes - 1) / LARGE_JOBS + 1;
}

/* `room` is how many slots like those of its first task the job has free. A gang may exceed the
 * limit on nodes, as it could never run otherwise. */
static bool wants_node(const struct sim *sim, const struct coarse_job *owner, uint64_t room)
{
    const struct job *job = owner->job;
    return room < job->waiting && (owner->count < most_nodes(sim) ||
                                   (!job->running && room < TAILQ_FIRST(&job->waiters)->cpus));
}

/* Returns the unheld nodes that have data of the job's next tasks, those with the most first. */
static struct heap rank_replica_nodes(const struct sim *sim, const struct job *job)
{
    const struct coarse *self = sim->state;
    struct heap ranked = {0};
    uint64_t tries = (uint64_t)self->unheld.count * sim->cluster->most.slots * LARGE_JOBS;
    for (struct task *at = TAILQ_FIRST(&job->waiters); at && tries--; at = TAILQ_NEXT(at, link))
        for (uint32_t i = 0; i < replicas_count(at); i++) {
            uint32_t node = replicas_at(sim, at, i);
            if (free_nodes_has(&self->unheld, node))
                heap_push(&ranked, -(int64_t)locality_queues_length(self->queues, job, node),
                          &self->holdings[node]);
        }
    return ranked;
}

static uint32_t choose_node(const struct sim *sim, struct heap *ranked, const struct task *first)
{
    const struct coarse *self = sim->state;
    while (ranked->count) {
        uint32_t node = (uint32_t)((struct holding *)heap_pop(ranked) - self->holdings);
        if (free_nodes_has(&self->unheld, node) && sim_fits(sim, first, node))
            return node;
    }
    return free_nodes_find(&self->unheld, first, DISTANCE_REMOTE);
}

/* Returns whether the job got any node. */
static bool acquire_nodes(struct sim *sim, struct coarse_job *owner)
{
    const struct task *first = TAILQ_FIRST(&owner->job->waiters);
    AUTO(heap_free) struct heap ranked = rank_replica_nodes(sim, owner->job);
    uint32_t before = owner->count;
    for (uint64_t room = room_of(sim, owner, first); wants_node(sim, owner, room);) {
        uint32_t node = choose_node(sim, &ranked, first);
        if (node == FREE_NODES_NONE)
            break;
        hold(sim->state, owner, node);
        room += room_on(sim, first, node);
    }
    return owner->count > before;
}

/* If the unheld nodes are too small for the first job, it blocks the queue only while it runs
 * nothing. In a snapshot it never does, as no other node will come free. */
static void serve_queue(struct sim *sim)
{
    struct coarse *self = sim->state;
    for (struct coarse_job *owner; self->unheld.count && (owner = TAILQ_FIRST(&self->queue));) {
        if (acquire_nodes(sim, owner)) {
            fill(sim, owner);
            set_queued(self, owner, wants_node(sim, owner, 0));
        } else if (owner->job->running || sim->is_snapshot) {
            set_queued(self, owner, false);
        } else {
            return;
        }
    }
}

/* In a snapshot, a node on which several jobs run belongs to the oldest of them. */
static void adopt_snapshot(const struct sim *sim)
{
    struct coarse *self = sim->state;
    struct job *job = NULL;
    const struct task *task = NULL;
    TAILQ_FOREACH (job, &sim->jobs, link)
        TAILQ_FOREACH (task, &job->runners, link)
            for (uint32_t i = 0; i < task->held; i++) {
                uint32_t node = task_node(task, i);
                if (!self->holdings[node].owner)
                    hold(self, coarse_job_of(job), node);
            }
}

static void decide(struct sim *sim)
{
    struct coarse *self = sim->state;
    if (sim->is_snapshot)
        adopt_snapshot(sim);
    for (struct coarse_job *owner; (owner = TAILQ_FIRST(&self->changed));) {
        set_changed(self, owner, false);
        fill(sim, owner);
        /* If its nodes cannot run its next task, keeping them while it waits could deadlock. */
        if (!owner->job->running)
            release(sim, owner);
        set_queued(self, owner, wants_node(sim, owner, 0));
    }
    serve_queue(sim);
}

SCHEDULER(.name = "coarse", .abilities = CAN_GANG, .options = {&coarse_options}, .create = create,
          .destroy = destroy, .offer = offer, .next = next, .decide = decide,
          .job_size = sizeof(struct coarse_job))
