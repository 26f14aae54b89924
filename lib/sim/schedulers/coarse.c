/* Coarse-grain sharing: jobs take turns to gather whole nodes, near their data if they can, and
 * keep them to themselves until they have no task left. */

#include <sys/param.h>

#include "base/heap.h"
#include "base/mem.h"
#include "sim/placement/homes.h"
#include "sim/placement/lanes.h"
#include "sim/placement/vacancies.h"

/* So many jobs of the largest size can run side by side, unless --job-nodes says otherwise. */
enum { LARGE_JOBS = 4 };

struct holding {
    STAILQ_ENTRY(holding) link;
    struct tenant *tenant; /* or NULL */
    uint32_t node;
};

struct tenant {
    struct job *job;
    STAILQ_HEAD(, holding) holdings;
    uint32_t count;

    TAILQ_ENTRY(tenant) in_line;
    TAILQ_ENTRY(tenant) in_changed;
    bool is_in_line;
    bool is_changed;
};

struct coarse {
    struct lanes *lanes;
    struct vacancies *unheld;
    struct holding *holdings;     /* by node */
    TAILQ_HEAD(, tenant) line;    /* those that want more nodes */
    TAILQ_HEAD(, tenant) changed; /* a task of theirs came or ended */
};

static void *create(struct sim *sim)
{
    struct coarse *self = mem_new(struct coarse);
    self->lanes = lanes_create(sim, true);
    self->unheld = vacancies_create(sim);
    self->holdings = mem_array(struct holding, sim->nodes_max);
    TAILQ_INIT(&self->line);
    TAILQ_INIT(&self->changed);
    return self;
}

static void destroy(struct sim *sim)
{
    struct coarse *self = sim->state;
    lanes_destroy(self->lanes);
    vacancies_destroy(self->unheld);
    free(self->holdings);
    free(self);
}

static struct tenant *tenant_of(struct job *job)
{
    struct tenant *tenant = (struct tenant *)job->own;
    if (!tenant->job) {
        tenant->job = job;
        STAILQ_INIT(&tenant->holdings);
    }
    return tenant;
}

static void set_changed(struct coarse *self, struct tenant *tenant, bool is_changed)
{
    if (is_changed && !tenant->is_changed)
        TAILQ_INSERT_TAIL(&self->changed, tenant, in_changed);
    else if (!is_changed && tenant->is_changed)
        TAILQ_REMOVE(&self->changed, tenant, in_changed);
    tenant->is_changed = is_changed;
}

static void set_in_line(struct coarse *self, struct tenant *tenant, bool is_in_line)
{
    if (is_in_line && !tenant->is_in_line)
        TAILQ_INSERT_TAIL(&self->line, tenant, in_line);
    else if (!is_in_line && tenant->is_in_line)
        TAILQ_REMOVE(&self->line, tenant, in_line);
    tenant->is_in_line = is_in_line;
}

static void hold(struct coarse *self, struct tenant *tenant, uint32_t node)
{
    self->holdings[node] = (struct holding){.tenant = tenant, .node = node};
    STAILQ_INSERT_TAIL(&tenant->holdings, &self->holdings[node], link);
    tenant->count++;
    vacancies_set(self->unheld, node, false);
}

static void release(const struct sim *sim, struct tenant *tenant)
{
    struct coarse *self = sim->state;
    struct holding *holding = NULL;
    STAILQ_FOREACH(holding, &tenant->holdings, link)
    {
        holding->tenant = NULL;
        vacancies_set(self->unheld, holding->node, !sim->node_states[holding->node].tasks);
    }
    STAILQ_INIT(&tenant->holdings);
    tenant->count = 0;
}

static void offer(struct sim *sim, struct task *task)
{
    struct coarse *self = sim->state;
    lanes_add(self->lanes, task);
    set_changed(self, tenant_of(task->owner), true);
}

static void next(struct sim *sim, uint32_t node, const struct task *finished)
{
    struct coarse *self = sim->state;
    struct tenant *tenant = self->holdings[node].tenant;
    if (!tenant) {
        vacancies_set(self->unheld, node, !sim->node_states[node].tasks);
        return;
    }
    bool lasts = tenant->job->waiting || tenant->job->running;
    set_changed(self, tenant, lasts);
    if (!lasts)
        release(sim, tenant);
}

/* For how many of a task's slots there is room now. */
static uint64_t room_on(const struct sim *sim, const struct task *task, uint32_t node)
{
    if (!sim_fits(sim, task, node))
        return 0;
    const struct sim_node *state = &sim->node_states[node];
    double each = sim_memory(sim, task);
    return each > 0 ? (uint64_t)MAX(MIN(sim_room(sim, node) / each, state->free), 1) : state->free;
}

static uint64_t room_of(const struct sim *sim, const struct tenant *tenant, const struct task *task)
{
    uint64_t room = 0;
    const struct holding *holding = NULL;
    STAILQ_FOREACH(holding, &tenant->holdings, link)
    room += room_on(sim, task, holding->node);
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

/* A gang starts at `node`, and only if the job has room for all of it. */
static bool start(struct sim *sim, const struct tenant *tenant, struct task *task, uint32_t node)
{
    struct coarse *self = sim->state;
    if (task->cpus > 1 && room_of(sim, tenant, task) < task->cpus)
        return false;
    lanes_remove(self->lanes, task);
    for (const struct holding *at = STAILQ_FIRST(&tenant->holdings); !take_slots(sim, task, node);
         at = STAILQ_NEXT(at, link))
        node = at->node;
    return true;
}

static void fill(struct sim *sim, const struct tenant *tenant)
{
    const struct coarse *self = sim->state;
    for (enum distance reach = DISTANCE_NODE; reach <= DISTANCE_REMOTE; reach++) {
        const struct task *refused = NULL;
        for (const struct holding *at = STAILQ_FIRST(&tenant->holdings); at && tenant->job->waiting;
             at = STAILQ_NEXT(at, link))
            while (sim->node_states[at->node].free) {
                struct task *task = lanes_of_job(self->lanes, tenant->job, at->node, reach);
                if (!task || task == refused || !start(sim, tenant, task, at->node)) {
                    refused = task;
                    break;
                }
            }
    }
}

static uint32_t most_nodes(const struct sim *sim)
{
    return sim->scenario->job_nodes ?: (sim->nodes - 1) / LARGE_JOBS + 1;
}

/* With `room` for tasks like its first. A gang may pass the limit, as it could never run otherwise.
 */
static bool wants_node(const struct sim *sim, const struct tenant *tenant, uint64_t room)
{
    const struct job *job = tenant->job;
    return room < job->waiting && (tenant->count < most_nodes(sim) ||
                                   (!job->running && room < TAILQ_FIRST(&job->waiters)->cpus));
}

/* The unheld nodes that have data of the job's next tasks, those with the most first. */
static struct heap rank_homes(const struct sim *sim, const struct job *job)
{
    const struct coarse *self = sim->state;
    struct heap ranked = {0};
    uint64_t tries = (uint64_t)vacancies_count(self->unheld) * sim->site->most.slots * LARGE_JOBS;
    for (struct task *at = TAILQ_FIRST(&job->waiters); at && tries--; at = TAILQ_NEXT(at, link))
        for (uint32_t i = 0; i < homes_count(at); i++) {
            uint32_t node = homes_at(sim, at, i);
            if (vacancies_has(self->unheld, node))
                heap_push(&ranked, -(int64_t)lanes_length(self->lanes, job, node),
                          &self->holdings[node]);
        }
    return ranked;
}

static uint32_t choose_node(const struct sim *sim, struct heap *ranked, const struct task *first)
{
    const struct coarse *self = sim->state;
    while (ranked->count) {
        uint32_t node = (uint32_t)((struct holding *)heap_pop(ranked) - self->holdings);
        if (vacancies_has(self->unheld, node) && sim_fits(sim, first, node))
            return node;
    }
    return vacancies_find(self->unheld, first, DISTANCE_REMOTE);
}

/* Returns whether it got any. */
static bool gather(struct sim *sim, struct tenant *tenant)
{
    const struct task *first = TAILQ_FIRST(&tenant->job->waiters);
    struct heap ranked = rank_homes(sim, tenant->job);
    uint32_t before = tenant->count;
    for (uint64_t room = room_of(sim, tenant, first); wants_node(sim, tenant, room);) {
        uint32_t node = choose_node(sim, &ranked, first);
        if (node == VACANCIES_NONE)
            break;
        hold(sim->state, tenant, node);
        room += room_on(sim, first, node);
    }
    heap_free(&ranked);
    return tenant->count > before;
}

/* A job that runs need not keep others from nodes that are too small for it. In a snapshot no job
 * does, as no other node will come free. */
static void serve_line(struct sim *sim)
{
    struct coarse *self = sim->state;
    for (struct tenant *tenant;
         vacancies_count(self->unheld) && (tenant = TAILQ_FIRST(&self->line));) {
        if (gather(sim, tenant)) {
            fill(sim, tenant);
            set_in_line(self, tenant, wants_node(sim, tenant, 0));
        } else if (tenant->job->running || sim->is_snapshot) {
            set_in_line(self, tenant, false);
        } else {
            return;
        }
    }
}

/* A node that several jobs share goes to the oldest. */
static void adopt_snapshot(const struct sim *sim)
{
    struct coarse *self = sim->state;
    struct job *job = NULL;
    const struct task *task = NULL;
    TAILQ_FOREACH (job, &sim->jobs, link)
        TAILQ_FOREACH (task, &job->runners, link)
            for (uint32_t i = 0; i < task->held; i++) {
                uint32_t node = task_node(task, i);
                if (!self->holdings[node].tenant)
                    hold(self, tenant_of(job), node);
            }
}

static void decide(struct sim *sim)
{
    struct coarse *self = sim->state;
    if (sim->is_snapshot)
        adopt_snapshot(sim);
    for (struct tenant *tenant; (tenant = TAILQ_FIRST(&self->changed));) {
        set_changed(self, tenant, false);
        fill(sim, tenant);
        /* Its nodes are no good for its next task. To keep them while it waits could deadlock. */
        if (!tenant->job->running)
            release(sim, tenant);
        set_in_line(self, tenant, wants_node(sim, tenant, 0));
    }
    serve_line(sim);
}

SCHEDULER(.name = "coarse", .abilities = CAN_GANG, .create = create, .destroy = destroy,
          .offer = offer, .next = next, .decide = decide, .job_size = sizeof(struct tenant))
