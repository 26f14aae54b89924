#include "sim/backfill/dispatcher.h"

#include "base/clock.h"
#include "base/mem.h"

SIM_OPTION_GROUP(dispatcher_options, NULL,
                 SIM_OPTION(dispatcher_options, whole_nodes, "whole-nodes", NULL,
                            "no two jobs share a node", .traits = SIM_ASSUMED));

/* The nodes of one size. */
struct dispatcher_kind {
    struct amount size;
    uint32_t count;
};

/* Returns the end of the equal nodes that begin at `first`. */
static uint32_t end_of_equal(const struct sim *sim, uint32_t first)
{
    struct amount size = amount_of_node(cluster_node(sim->cluster, first));
    uint32_t end = sim->cluster->nodes ? first + 1 : sim->nodes;
    while (end < sim->nodes && amount_equals(size, amount_of_node(cluster_node(sim->cluster, end))))
        end++;
    return end;
}

static void count_kind(struct dispatcher *dispatcher, struct amount size, uint32_t count)
{
    size_t at = 0;
    while (at < dispatcher->kind_count && !amount_equals(dispatcher->kinds[at].size, size))
        at++;
    if (at == dispatcher->kind_count)
        *mem_append(dispatcher->kinds, dispatcher->kind_count) =
            (struct dispatcher_kind){.size = size};
    dispatcher->kinds[at].count += count;
}

static void add_new_nodes(struct sim *sim)
{
    struct dispatcher *dispatcher = sim->state;
    struct room *by_node =
        dispatcher->pooling == DISPATCHER_BY_NODE ? &dispatcher->room : &dispatcher->nodes;
    struct amount pool = {0};
    while (dispatcher->node_count < sim->nodes) {
        struct amount size = amount_of_node(cluster_node(sim->cluster, dispatcher->node_count));
        uint32_t count = end_of_equal(sim, dispatcher->node_count) - dispatcher->node_count;
        count_kind(dispatcher, size, count);
        if (by_node->runs)
            room_add_nodes(by_node, count, size);
        pool.cpus += count * (dispatcher->pooling == DISPATCHER_POOL_OF_CPUS ? size.cpus : 1);
        dispatcher->node_count += count;
    }
    if (dispatcher->pooling != DISPATCHER_BY_NODE && pool.cpus)
        room_add_nodes(&dispatcher->room, 1, pool);
}

void dispatcher_create(struct sim *sim, struct dispatcher *dispatcher,
                       void (*decide)(struct sim *sim))
{
    sim->state = dispatcher;
    dispatcher->decide = decide;
    dispatcher->largest = amount_of_node(&sim->cluster->most);
    dispatcher->whole_nodes = SIM_OPTIONS(sim, dispatcher_options)->whole_nodes;
    if ((dispatcher->whole_nodes || dispatcher->largest.cpus == 1) &&
        end_of_equal(sim, 0) == sim->nodes)
        dispatcher->pooling = DISPATCHER_POOL_OF_NODES;
    else if (!dispatcher->whole_nodes && !sim->scenario->matches_needs)
        dispatcher->pooling = DISPATCHER_POOL_OF_CPUS;
    /* A cluster grows once at most, and so a pool gets at most a second node. */
    dispatcher->room = room_create(dispatcher->pooling == DISPATCHER_BY_NODE ? sim->nodes_max : 2);
    if (dispatcher->pooling != DISPATCHER_BY_NODE &&
        (sim->scenario->names_nodes || sim_meters_nodes(sim)))
        dispatcher->nodes = room_create(sim->nodes_max);
    dispatcher->calendar.room = &dispatcher->room;
    add_new_nodes(sim);
}

void dispatcher_destroy(struct sim *sim)
{
    struct dispatcher *dispatcher = sim->state;
    for (size_t i = 0; i < dispatcher->job_count; i++) {
        free(dispatcher->jobs[i]->booking.shares);
        free(dispatcher->jobs[i]->on_nodes.shares);
        free(dispatcher->jobs[i]);
    }
    free(dispatcher->jobs);
    free(dispatcher->spares);
    free(dispatcher->kinds);
    free(dispatcher->calendar.changes);
    room_free(&dispatcher->room);
    room_free(&dispatcher->nodes);
}

static void on_decision(struct sim *sim, void *item, uint32_t number)
{
    struct dispatcher *dispatcher = sim->state;
    dispatcher->is_decision_pending = false;
    dispatcher->decide(sim);
}

static void reconsider(struct sim *sim)
{
    struct dispatcher *dispatcher = sim->state;
    if (!dispatcher->is_decision_pending && job_queue_head(&dispatcher->queue)) {
        dispatcher->is_decision_pending = true;
        sim_after(sim, 0, on_decision, NULL, 0);
    }
}

void dispatcher_grow(struct sim *sim)
{
    add_new_nodes(sim);
    reconsider(sim);
}

static struct needs needs_of_task(const struct dispatcher *dispatcher, const struct task *task)
{
    return needs_of(task->cpus, task->request.memory, task->gpus, task->details->nodes,
                    task->details->is_exclusive || dispatcher->whole_nodes, dispatcher->largest);
}

bool dispatcher_admit(struct sim *sim, const struct task *task)
{
    const struct dispatcher *dispatcher = sim->state;
    struct needs needs = needs_of_task(dispatcher, task);
    int64_t pieces = 0;
    for (const struct dispatcher_kind *kind = dispatcher->kinds;
         kind < dispatcher->kinds + dispatcher->kind_count; kind++)
        pieces += kind->count * needs_pieces_in(&needs, kind->size, kind->size);
    /* To leave out what only needs more nodes would make a small cluster look good. */
    if (pieces && pieces < needs.pieces && !sim->scenario->cluster)
        error_no(sim_fail(sim), "the job {%s} needs %u nodes, and the cluster has only %u",
                 task->details->names, needs_nodes(&needs, dispatcher->largest), sim->nodes);
    return pieces >= needs.pieces;
}

static struct dispatcher_job *new_job(struct dispatcher *dispatcher)
{
    if (dispatcher->spare_count)
        return dispatcher->spares[--dispatcher->spare_count];
    struct dispatcher_job *job = mem_new(struct dispatcher_job);
    job->number = (uint32_t)dispatcher->job_count;
    dispatcher->spares =
        mem_grow(dispatcher->spares, dispatcher->job_count, sizeof(struct dispatcher_job *));
    dispatcher->jobs =
        mem_grow(dispatcher->jobs, dispatcher->job_count, sizeof(struct dispatcher_job *));
    return dispatcher->jobs[dispatcher->job_count++] = job;
}

void dispatcher_offer(struct sim *sim, struct task *task)
{
    struct dispatcher *dispatcher = sim->state;
    struct dispatcher_job *job = new_job(dispatcher);
    struct needs needs = needs_of_task(dispatcher, task);
    if (dispatcher->pooling != DISPATCHER_BY_NODE) {
        uint32_t units = dispatcher->pooling == DISPATCHER_POOL_OF_CPUS
                             ? task->cpus
                             : needs_nodes(&needs, dispatcher->largest);
        needs = (struct needs){.piece.cpus = 1, .pieces = units, .cpus = units};
    }
    int64_t estimate = MAX(task->details->requested, task->duration) + sim->scenario->net_delay;
    job->task = task;
    job->entry.request =
        (struct job_queue_request){needs, clock_min(MAX(estimate, 1), TRACE_TIME_MAX)};
    job->entry.rank = (struct job_queue_rank){task->priority, dispatcher->arrivals++};
    task->scratch = job->number;
    job_queue_add(&dispatcher->queue, &job->entry);
    reconsider(sim);
}

static const struct room_booking *nodes_of(const struct dispatcher *dispatcher,
                                           const struct dispatcher_job *job)
{
    return dispatcher->nodes.runs ? &job->on_nodes : &job->booking;
}

/* A job that has whole nodes keeps only its own cpus busy, evenly over those nodes. */
static void meter(struct sim *sim, const struct dispatcher_job *job, int sign)
{
    if (!sim_meters_nodes(sim)) {
        sim_add_busy_slots(sim, sign * (int64_t)job->task->cpus);
        return;
    }
    const struct room_booking *booking = nodes_of(sim->state, job);
    double busy = sign * (double)job->task->cpus / (double)room_total_of(booking).cpus;
    for (uint32_t i = 0; i < booking->count; i++) {
        const struct room_share *share = &booking->shares[i];
        for (uint32_t node = share->first; node < share->end; node++) {
            const struct cluster_node *built = cluster_node(sim->cluster, node);
            double cpus = busy * (double)share->each.cpus * built->size.cpus / built->slots;
            sim_set_usage(sim, node, sim->node_states[node].used.cpus + cpus);
        }
    }
}

void dispatcher_start(struct sim *sim, struct dispatcher_job *job)
{
    struct dispatcher *dispatcher = sim->state;
    struct task *task = job->task;
    job_queue_remove(&dispatcher->queue, &job->entry);
    room_enter(&dispatcher->room, &job->booking);
    room_take(&dispatcher->room, ROOM_NOW, &job->booking, 1);
    room_take(&dispatcher->room, ROOM_LATER, &job->booking, 1);
    if (dispatcher->nodes.runs) {
        struct needs needs = needs_of_task(dispatcher, task);
        room_choose(&dispatcher->nodes, ROOM_NOW, &needs, &job->on_nodes);
        room_enter(&dispatcher->nodes, &job->on_nodes);
        room_take(&dispatcher->nodes, ROOM_NOW, &job->on_nodes, 1);
    }
    bool has_node = dispatcher->pooling == DISPATCHER_BY_NODE || dispatcher->nodes.runs;
    sim_pack(sim, task, has_node ? nodes_of(dispatcher, job)->shares->first : 0,
             sim->scenario->net_delay);
    meter(sim, job, 1);
    /* How long it takes to read its data is known only now. */
    int64_t held =
        clock_min(task->duration + clock_min(task->storage, TRACE_TIME_MAX), TRACE_TIME_MAX);
    job->end = MAX(sim->now + job->entry.request.estimate, task->start + held);
    calendar_add(&dispatcher->calendar, (struct calendar_change){job->end, &job->booking, -1});
}

struct dispatcher_job *dispatcher_start_in_order(struct sim *sim)
{
    struct dispatcher *dispatcher = sim->state;
    struct dispatcher_job *job = NULL;
    while ((job = dispatcher_job_of(job_queue_head(&dispatcher->queue))) &&
           room_choose(&dispatcher->room, ROOM_NOW, &job->entry.request.needs, &job->booking))
        dispatcher_start(sim, job);
    return job;
}

void dispatcher_next(struct sim *sim, uint32_t node, const struct task *finished)
{
    struct dispatcher *dispatcher = sim->state;
    struct dispatcher_job *job = dispatcher->jobs[finished->scratch];
    meter(sim, job, -1);
    calendar_remove(&dispatcher->calendar, (struct calendar_change){job->end, &job->booking, -1});
    room_take(&dispatcher->room, ROOM_NOW, &job->booking, -1);
    room_take(&dispatcher->room, ROOM_LATER, &job->booking, -1);
    room_leave(&dispatcher->room, &job->booking);
    if (dispatcher->nodes.runs) {
        room_take(&dispatcher->nodes, ROOM_NOW, &job->on_nodes, -1);
        room_leave(&dispatcher->nodes, &job->on_nodes);
    }
    dispatcher->spares[dispatcher->spare_count++] = job;
    reconsider(sim);
}
