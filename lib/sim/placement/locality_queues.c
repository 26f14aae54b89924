#include "sim/placement/locality_queues.h"

#include "base/idmap.h"
#include "base/mem.h"
#include "sim/placement/replicas.h"

struct stand {
    TAILQ_ENTRY(stand) link;
    struct lane *lane;
    struct task *task;
};

/* It lasts while tasks stand in it. */
struct lane {
    TAILQ_ENTRY(lane) link;
    TAILQ_HEAD(stand_list, stand) stands;
    const struct job *job; /* or NULL, if it is for all */
    uint32_t place;
    uint32_t length;
};

/* All the queues that one task stands in. */
struct ticket {
    LIST_ENTRY(ticket) link;
    size_t count;
    struct stand stands[];
};

TAILQ_HEAD(lane_list, lane);

struct locality_queues {
    const struct sim *sim;
    bool by_job;
    uint32_t place_count;
    struct lane_list *places; /* the nodes, the racks, the cluster, and that for no data */
    struct idmap by_key;
    struct idmap by_task;
    LIST_HEAD(, ticket) tickets;
};

struct locality_queues *locality_queues_create(const struct sim *sim, bool by_job)
{
    struct locality_queues *queues = mem_new(struct locality_queues);
    uint32_t count = sim->nodes_max + sim->cluster->rack_count + 2;
    *queues = (struct locality_queues){.sim = sim,
                                       .by_job = by_job,
                                       .place_count = count,
                                       .places = mem_array(struct lane_list, count)};
    for (uint32_t place = 0; place < count; place++)
        TAILQ_INIT(&queues->places[place]);
    return queues;
}

static uint32_t place_of(const struct locality_queues *queues, uint32_t node, enum distance reach)
{
    switch (reach) {
    case DISTANCE_NODE:
        return node;
    case DISTANCE_RACK:
        return queues->sim->nodes_max + queues->sim->cluster->rack_of[node];
    default:
        return queues->place_count - 1 - (reach == DISTANCE_REMOTE);
    }
}

static uint64_t key_of(const struct locality_queues *queues, const struct job *job, uint32_t place)
{
    return (job ? job->number : 0) * queues->place_count + place;
}

static struct lane *find_lane(const struct locality_queues *queues, const struct job *job,
                              uint32_t place)
{
    return idmap_get(&queues->by_key, key_of(queues, job, place));
}

static struct lane *open_lane(struct locality_queues *queues, const struct job *job, uint32_t place)
{
    struct lane *lane = mem_new(struct lane);
    *lane = (struct lane){.job = job, .place = place};
    TAILQ_INIT(&lane->stands);
    TAILQ_INSERT_TAIL(&queues->places[place], lane, link);
    idmap_put(&queues->by_key, key_of(queues, job, place), lane);
    return lane;
}

static void join(struct locality_queues *queues, struct ticket *ticket, struct task *task,
                 uint32_t node, enum distance reach)
{
    const struct job *job = queues->by_job ? task->owner : NULL;
    uint32_t place = place_of(queues, node, reach);
    struct lane *lane = find_lane(queues, job, place) ?: open_lane(queues, job, place);
    if (lane->length && TAILQ_LAST(&lane->stands, stand_list)->task == task)
        return;
    struct stand *stand = &ticket->stands[ticket->count++];
    *stand = (struct stand){.lane = lane, .task = task};
    TAILQ_INSERT_TAIL(&lane->stands, stand, link);
    lane->length++;
}

void locality_queues_add(struct locality_queues *queues, struct task *task)
{
    size_t homes = replicas_count(task);
    struct ticket *ticket = mem_alloc(1, sizeof *ticket + (2 * homes + 2) * sizeof(struct stand));
    for (uint32_t i = 0; i < homes; i++) {
        join(queues, ticket, task, replicas_at(queues->sim, task, i), DISTANCE_NODE);
        join(queues, ticket, task, replicas_at(queues->sim, task, i), DISTANCE_RACK);
    }
    if (!homes)
        join(queues, ticket, task, 0, DISTANCE_NO_DATA);
    if (!queues->by_job)
        join(queues, ticket, task, 0, DISTANCE_REMOTE);
    idmap_put(&queues->by_task, task->number, ticket);
    LIST_INSERT_HEAD(&queues->tickets, ticket, link);
}

static void leave(struct locality_queues *queues, struct stand *stand)
{
    struct lane *lane = stand->lane;
    TAILQ_REMOVE(&lane->stands, stand, link);
    if (--lane->length)
        return;
    idmap_remove(&queues->by_key, key_of(queues, lane->job, lane->place));
    TAILQ_REMOVE(&queues->places[lane->place], lane, link);
    free(lane);
}

void locality_queues_remove(struct locality_queues *queues, const struct task *task)
{
    struct ticket *ticket = idmap_remove(&queues->by_task, task->number);
    for (size_t i = 0; i < ticket->count; i++)
        leave(queues, &ticket->stands[i]);
    LIST_REMOVE(ticket, link);
    free(ticket);
}

void locality_queues_destroy(struct locality_queues *queues)
{
    for (struct ticket *ticket = LIST_FIRST(&queues->tickets), *next; ticket; ticket = next) {
        next = LIST_NEXT(ticket, link);
        for (size_t i = 0; i < ticket->count; i++)
            if (!--ticket->stands[i].lane->length)
                free(ticket->stands[i].lane);
        free(ticket);
    }
    idmap_free(&queues->by_key);
    idmap_free(&queues->by_task);
    free(queues->places);
    free(queues);
}

static struct task *first_in_lane(const struct sim *sim, const struct lane *lane, uint32_t node)
{
    uint64_t tries = locality_queues_lookahead(sim);
    for (struct stand *at = TAILQ_FIRST(&lane->stands); at && tries--; at = TAILQ_NEXT(at, link))
        if (sim_fits(sim, at->task, node))
            return at->task;
    return NULL;
}

static struct task *first_waiter(const struct sim *sim, const struct job *job, uint32_t node)
{
    uint64_t tries = locality_queues_lookahead(sim);
    for (struct task *at = TAILQ_FIRST(&job->waiters); at && tries--; at = TAILQ_NEXT(at, link))
        if (sim_fits(sim, at, node))
            return at;
    return NULL;
}

struct task *locality_queues_of_job(const struct locality_queues *queues, const struct job *job,
                                    uint32_t node, enum distance reach)
{
    if (reach == DISTANCE_REMOTE)
        return first_waiter(queues->sim, job, node);
    uint32_t place = place_of(queues, node, reach);
    const struct lane *lane =
        TAILQ_EMPTY(&queues->places[place]) ? NULL : find_lane(queues, job, place);
    return lane ? first_in_lane(queues->sim, lane, node) : NULL;
}

struct task *locality_queues_first(const struct locality_queues *queues, uint32_t node,
                                   enum distance reach, uint64_t limit)
{
    uint64_t tries = locality_queues_lookahead(queues->sim);
    const struct lane *lane = NULL;
    TAILQ_FOREACH (lane, &queues->places[place_of(queues, node, reach)], link) {
        if (lane->job && lane->job->running >= limit)
            continue;
        struct task *task = first_in_lane(queues->sim, lane, node);
        if (task || !--tries)
            return task;
    }
    return NULL;
}

uint64_t locality_queues_length(const struct locality_queues *queues, const struct job *job,
                                uint32_t node)
{
    const struct lane *lane = find_lane(queues, job, node);
    return lane ? lane->length : 0;
}
