#include "sim/placement/lanes.h"

#include "base/idmap.h"
#include "base/mem.h"
#include "sim/placement/homes.h"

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

/* All the lanes that one task stands in. */
struct ticket {
    LIST_ENTRY(ticket) link;
    size_t count;
    struct stand stands[];
};

TAILQ_HEAD(lane_list, lane);

struct lanes {
    const struct sim *sim;
    bool by_job;
    uint32_t place_count;
    struct lane_list *places; /* the nodes, the racks, the cluster, and that for no data */
    struct idmap by_key;
    struct idmap by_task;
    LIST_HEAD(, ticket) tickets;
};

struct lanes *lanes_create(const struct sim *sim, bool by_job)
{
    struct lanes *lanes = mem_new(struct lanes);
    uint32_t count = sim->nodes_max + sim->site->rack_count + 2;
    *lanes = (struct lanes){.sim = sim,
                            .by_job = by_job,
                            .place_count = count,
                            .places = mem_array(struct lane_list, count)};
    for (uint32_t place = 0; place < count; place++)
        TAILQ_INIT(&lanes->places[place]);
    return lanes;
}

static uint32_t place_of(const struct lanes *lanes, uint32_t node, enum distance reach)
{
    switch (reach) {
    case DISTANCE_NODE:
        return node;
    case DISTANCE_RACK:
        return lanes->sim->nodes_max + lanes->sim->site->rack_of[node];
    default:
        return lanes->place_count - 1 - (reach == DISTANCE_REMOTE);
    }
}

static uint64_t key_of(const struct lanes *lanes, const struct job *job, uint32_t place)
{
    return (job ? job->number : 0) * lanes->place_count + place;
}

static struct lane *find_lane(const struct lanes *lanes, const struct job *job, uint32_t place)
{
    return idmap_get(&lanes->by_key, key_of(lanes, job, place));
}

static struct lane *open_lane(struct lanes *lanes, const struct job *job, uint32_t place)
{
    struct lane *lane = mem_new(struct lane);
    *lane = (struct lane){.job = job, .place = place};
    TAILQ_INIT(&lane->stands);
    TAILQ_INSERT_TAIL(&lanes->places[place], lane, link);
    idmap_put(&lanes->by_key, key_of(lanes, job, place), lane);
    return lane;
}

static void join(struct lanes *lanes, struct ticket *ticket, struct task *task, uint32_t node,
                 enum distance reach)
{
    const struct job *job = lanes->by_job ? task->owner : NULL;
    uint32_t place = place_of(lanes, node, reach);
    struct lane *lane = find_lane(lanes, job, place) ?: open_lane(lanes, job, place);
    if (lane->length && TAILQ_LAST(&lane->stands, stand_list)->task == task)
        return;
    struct stand *stand = &ticket->stands[ticket->count++];
    *stand = (struct stand){.lane = lane, .task = task};
    TAILQ_INSERT_TAIL(&lane->stands, stand, link);
    lane->length++;
}

void lanes_add(struct lanes *lanes, struct task *task)
{
    size_t homes = homes_count(task);
    struct ticket *ticket = mem_alloc(1, sizeof *ticket + (2 * homes + 2) * sizeof(struct stand));
    for (uint32_t i = 0; i < homes; i++) {
        join(lanes, ticket, task, homes_at(lanes->sim, task, i), DISTANCE_NODE);
        join(lanes, ticket, task, homes_at(lanes->sim, task, i), DISTANCE_RACK);
    }
    if (!homes)
        join(lanes, ticket, task, 0, DISTANCE_NO_DATA);
    if (!lanes->by_job)
        join(lanes, ticket, task, 0, DISTANCE_REMOTE);
    idmap_put(&lanes->by_task, task->number, ticket);
    LIST_INSERT_HEAD(&lanes->tickets, ticket, link);
}

static void leave(struct lanes *lanes, struct stand *stand)
{
    struct lane *lane = stand->lane;
    TAILQ_REMOVE(&lane->stands, stand, link);
    if (--lane->length)
        return;
    idmap_remove(&lanes->by_key, key_of(lanes, lane->job, lane->place));
    TAILQ_REMOVE(&lanes->places[lane->place], lane, link);
    free(lane);
}

void lanes_remove(struct lanes *lanes, const struct task *task)
{
    struct ticket *ticket = idmap_remove(&lanes->by_task, task->number);
    for (size_t i = 0; i < ticket->count; i++)
        leave(lanes, &ticket->stands[i]);
    LIST_REMOVE(ticket, link);
    free(ticket);
}

void lanes_destroy(struct lanes *lanes)
{
    for (struct ticket *ticket = LIST_FIRST(&lanes->tickets), *next; ticket; ticket = next) {
        next = LIST_NEXT(ticket, link);
        for (size_t i = 0; i < ticket->count; i++)
            if (!--ticket->stands[i].lane->length)
                free(ticket->stands[i].lane);
        free(ticket);
    }
    idmap_free(&lanes->by_key);
    idmap_free(&lanes->by_task);
    free(lanes->places);
    free(lanes);
}

static struct task *first_in_lane(const struct sim *sim, const struct lane *lane, uint32_t node)
{
    uint64_t tries = lanes_lookahead(sim);
    for (struct stand *at = TAILQ_FIRST(&lane->stands); at && tries--; at = TAILQ_NEXT(at, link))
        if (sim_fits(sim, at->task, node))
            return at->task;
    return NULL;
}

static struct task *first_waiter(const struct sim *sim, const struct job *job, uint32_t node)
{
    uint64_t tries = lanes_lookahead(sim);
    for (struct task *at = TAILQ_FIRST(&job->waiters); at && tries--; at = TAILQ_NEXT(at, link))
        if (sim_fits(sim, at, node))
            return at;
    return NULL;
}

struct task *lanes_of_job(const struct lanes *lanes, const struct job *job, uint32_t node,
                          enum distance reach)
{
    if (reach == DISTANCE_REMOTE)
        return first_waiter(lanes->sim, job, node);
    uint32_t place = place_of(lanes, node, reach);
    const struct lane *lane =
        TAILQ_EMPTY(&lanes->places[place]) ? NULL : find_lane(lanes, job, place);
    return lane ? first_in_lane(lanes->sim, lane, node) : NULL;
}

struct task *lanes_first(const struct lanes *lanes, uint32_t node, enum distance reach,
                         uint64_t limit)
{
    uint64_t tries = lanes_lookahead(lanes->sim);
    const struct lane *lane = NULL;
    TAILQ_FOREACH (lane, &lanes->places[place_of(lanes, node, reach)], link) {
        if (lane->job && lane->job->running >= limit)
            continue;
        struct task *task = first_in_lane(lanes->sim, lane, node);
        if (task || !--tries)
            return task;
    }
    return NULL;
}

uint64_t lanes_length(const struct lanes *lanes, const struct job *job, uint32_t node)
{
    const struct lane *lane = find_lane(lanes, job, node);
    return lane ? lane->length : 0;
}
