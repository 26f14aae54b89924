#include "sim/placement/matching.h"

#include <sys/param.h>

#include "base/fifo.h"

/* A node looks at the first task of each kind, so their number bounds the cost of a start. */
enum { KINDS_MAX = 256 };

struct needs {
    double cpus;
    double memory;
    double gpus;
};

/* The waiting tasks of one priority that have the same needs, in order of arrival. */
struct kind {
    struct needs needs;
    size_t priority;
    struct fifo arrivals;
};

struct arrival {
    struct task *task;
    uint64_t number; /* from 1 */
};

struct executor {
    uint64_t reserved_for; /* the number of an arrival that it has passed over, or 0 */
    bool has_used_gpus;
    bool is_untried;
    bool is_parked;
};

struct matching {
    struct sim *sim;
    struct kind kinds[KINDS_MAX];
    size_t kind_count;
    struct fifo later; /* the tasks from the first one that found no room for its kind */
    uint64_t arrivals;

    struct executor *executors; /* by node */
    struct fifo untried;        /* the nodes that may be able to take a task */
    struct fifo parked;         /* those that have free slots, and found none */
    bool is_due;
};

struct matching *matching_create(struct sim *sim)
{
    struct matching *matching = sim_new(sim, struct matching);
    matching->sim = sim;
    matching->executors = sim_array(sim, struct executor, sim->nodes_max);
    return matching;
}

void matching_destroy(struct matching *matching)
{
    if (!matching)
        return;
    for (size_t i = 0; i < matching->kind_count; i++)
        fifo_free(&matching->kinds[i].arrivals);
    fifo_free(&matching->later);
    fifo_free(&matching->untried);
    fifo_free(&matching->parked);
}

static bool fits(struct needs needs, struct needs room)
{
    return needs.cpus <= room.cpus && needs.memory <= room.memory && needs.gpus <= room.gpus;
}

static struct needs capacity_of(const struct sim *sim, uint32_t node)
{
    const struct cluster_node *built = cluster_node(sim->cluster, node);
    return (struct needs){built->slots, cluster_room(built, false).memory, built->gpus};
}

static struct needs room_of(const struct sim *sim, uint32_t node)
{
    return (struct needs){sim->node_states[node].free, MAX(sim_room(sim, node).memory, 0),
                          sim_free_gpus(sim, node)};
}

static void mark_untried(struct matching *matching, uint32_t node)
{
    struct executor *executor = &matching->executors[node];
    if (!executor->is_untried && matching->sim->node_states[node].free) {
        executor->is_untried = true;
        fifo_push(&matching->untried, uint32_t, node);
    }
}

/* A parked node tries again when a task of its own ends, or when a kind opens or closes. */
static void unpark_all(struct matching *matching)
{
    while (matching->parked.count) {
        uint32_t node = fifo_pop(&matching->parked, uint32_t);
        matching->executors[node].is_parked = false;
        mark_untried(matching, node);
    }
}

static void check_needs(struct sim *sim, struct needs needs)
{
    for (uint32_t node = 0; node < sim->nodes_max; node++)
        if (fits(needs, capacity_of(sim, node)))
            return;
    error_no(sim_fail(sim),
             "a task fits no node: it needs %g cpus, %.0f bytes and %g GPUs together", needs.cpus,
             needs.memory, needs.gpus);
}

/* Returns false if the task is of a new kind, and there are too many. */
static bool add_to_kind(struct matching *matching, struct task *task)
{
    struct needs needs = {task->cpus, sim_whole_need(matching->sim, task).memory, task->gpus};
    size_t priority = matching_priority(task);
    struct kind *kind = matching->kinds, *end = kind + matching->kind_count;
    while (kind < end &&
           !(kind->priority == priority && fits(needs, kind->needs) && fits(kind->needs, needs)))
        kind++;
    if (kind == matching->kinds + KINDS_MAX)
        return false;
    if (kind == end) {
        *kind = (struct kind){.needs = needs, .priority = priority};
        matching->kind_count++;
        check_needs(matching->sim, needs);
        unpark_all(matching);
    }
    fifo_push(&kind->arrivals, struct arrival, ((struct arrival){task, ++matching->arrivals}));
    return true;
}

static void close_kind(struct matching *matching, struct kind *kind)
{
    fifo_free(&kind->arrivals);
    *kind = matching->kinds[--matching->kind_count];
    unpark_all(matching);
    while (matching->later.count &&
           add_to_kind(matching, fifo_at(&matching->later, struct task *, 0)))
        (void)fifo_pop(&matching->later, struct task *);
}

static uint64_t first_of(const struct kind *kind)
{
    return fifo_at(&kind->arrivals, struct arrival, 0).number;
}

/* Returns the kind whose first task is next in order, among those that fit and have at least that
 * many GPUs; or NULL. */
static struct kind *find_next(struct matching *matching, struct needs room, double least_gpus)
{
    struct kind *next = NULL;
    for (struct kind *kind = matching->kinds; kind < matching->kinds + matching->kind_count; kind++)
        if (fits(kind->needs, room) && kind->needs.gpus >= least_gpus &&
            (!next || kind->priority > next->priority ||
             (kind->priority == next->priority && first_of(kind) < first_of(next))))
            next = kind;
    return next;
}

/* Returns the room that is left if some is reserved. Cpus and memory are held only once the GPUs
 * are free. */
static struct needs room_beside(struct needs room, struct needs reserved)
{
    if (reserved.gpus > room.gpus)
        return (struct needs){room.cpus, room.memory, 0};
    return (struct needs){room.cpus - reserved.cpus, MAX(room.memory - reserved.memory, 0),
                          room.gpus - reserved.gpus};
}

/* Returns the kind whose first task the node takes now, or NULL. A node lets one task pass the
 * first that it could ever hold, and then reserves room for that one. Once it has run a task with
 * GPUs, it reserves room at once for any task that its free GPUs would serve. */
static struct kind *choose_kind(struct matching *matching, uint32_t node)
{
    struct executor *executor = &matching->executors[node];
    struct needs capacity = capacity_of(matching->sim, node), room = room_of(matching->sim, node);
    struct kind *first = find_next(matching, capacity, 0);
    if (!first)
        return NULL;
    capacity.gpus = room.gpus;
    struct kind *for_gpus = executor->has_used_gpus ? find_next(matching, capacity, 1) : NULL;
    if (for_gpus && for_gpus->priority == first->priority &&
        (first->needs.gpus == 0 || for_gpus == first)) {
        first = for_gpus;
        executor->reserved_for = first_of(first);
    }
    if (fits(first->needs, room))
        return first;
    if (executor->reserved_for == first_of(first))
        return find_next(matching, room_beside(room, first->needs), 0);
    struct kind *passing = find_next(matching, room, 0);
    if (passing)
        executor->reserved_for = first_of(first);
    return passing;
}

static void start_first(struct matching *matching, struct kind *kind, uint32_t node)
{
    struct task *task = fifo_pop(&kind->arrivals, struct arrival).task;
    matching->executors[node].has_used_gpus |= task->gpus > 0;
    for (uint32_t slot = 0; slot < task->cpus; slot++)
        sim_start(matching->sim, task, node, matching->sim->scenario->net_delay);
    if (!kind->arrivals.count)
        close_kind(matching, kind);
}

/* The nodes take turns, one task at a time. */
static void match(struct sim *sim, void *item, uint32_t number)
{
    struct matching *matching = item;
    matching->is_due = false;
    while (matching->kind_count && matching->untried.count) {
        uint32_t node = fifo_pop(&matching->untried, uint32_t);
        struct executor *executor = &matching->executors[node];
        executor->is_untried = false;
        struct kind *kind = choose_kind(matching, node);
        if (kind) {
            start_first(matching, kind, node);
            mark_untried(matching, node);
        } else if (!executor->is_parked) {
            executor->is_parked = true;
            fifo_push(&matching->parked, uint32_t, node);
        }
    }
}

/* Matching waits for the end of the instant, so that it sees all that came or ended in it. */
static void match_soon(struct matching *matching)
{
    if (!matching->is_due && matching->kind_count) {
        matching->is_due = true;
        sim_after(matching->sim, 0, match, matching, 0);
    }
}

void matching_add_task(struct matching *matching, struct task *task)
{
    if (matching->later.count || !add_to_kind(matching, task))
        fifo_push(&matching->later, struct task *, task);
    match_soon(matching);
}

void matching_add_request(struct matching *matching, uint32_t node)
{
    mark_untried(matching, node);
    match_soon(matching);
}
