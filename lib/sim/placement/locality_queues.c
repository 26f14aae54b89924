#include "sim/placement/locality_queues.h"

#include "base/idmap.h"
#include "base/mem.h"
#include "sim/placement/replicas.h"

struct queue_entry {
    TAILQ_ENTRY(queue_entry) link;
    struct place_queue *queue;
    struct task *task;
};

/* A queue is freed when its last task leaves. */
struct place_queue {
    TAILQ_ENTRY(place_queue) link;
    TAILQ_HEAD(entry_list, queue_entry) entries;
    const struct job *job; /* or NULL, if all jobs share the queue */
    uint32_t place;
    uint32_t length;
};

/* One task's entries in all of its queues. */
struct task_entries {
    size_t count;
    struct queue_entry entries[];
};

TAILQ_HEAD(queue_list, place_queue);

struct locality_queues {
    const struct sim *sim;
    bool by_job;
    uint32_t place_count;
    struct queue_list *places; /* the nodes, the racks, the cluster, and "no data" */
    struct idmap by_key;
    struct idmap by_task;
};

struct locality_queues *locality_queues_create(struct sim *sim, bool by_job)
{
    struct locality_queues *queues = sim_new(sim, struct locality_queues);
    uint32_t count = sim->nodes_max + sim->cluster->rack_count + 2;
    *queues = (struct locality_queues){.sim = sim,
                                       .by_job = by_job,
                                       .place_count = count,
                                       .places = sim_array(sim, struct queue_list, count)};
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

static struct place_queue *find_queue(const struct locality_queues *queues, const struct job *job,
                                      uint32_t place)
{
    return idmap_get(&queues->by_key, key_of(queues, job, place));
}

static struct place_queue *open_queue(struct locality_queues *queues, const struct job *job,
                                      uint32_t place)
{
    struct place_queue *queue = mem_new(struct place_queue);
    *queue = (struct place_queue){.job = job, .place = place};
    TAILQ_INIT(&queue->entries);
    TAILQ_INSERT_TAIL(&queues->places[place], queue, link);
    idmap_put(&queues->by_key, key_of(queues, job, place), queue);
    return queue;
}

static void join(struct locality_queues *queues, struct task_entries *queued, struct task *task,
                 uint32_t node, enum distance reach)
{
    const struct job *job = queues->by_job ? task->owner : NULL;
    uint32_t place = place_of(queues, node, reach);
    struct place_queue *queue = find_queue(queues, job, place) ?: open_queue(queues, job, place);
    if (queue->length && TAILQ_LAST(&queue->entries, entry_list)->task == task)
        return;
    struct queue_entry *entry = &queued->entries[queued->count++];
    *entry = (struct queue_entry){.queue = queue, .task = task};
    TAILQ_INSERT_TAIL(&queue->entries, entry, link);
    queue->length++;
}

void locality_queues_add(struct locality_queues *queues, struct task *task)
{
    size_t replicas = replicas_count(task);
    struct task_entries *queued =
        mem_alloc(1, sizeof *queued + (2 * replicas + 2) * sizeof(struct queue_entry));
    for (uint32_t i = 0; i < replicas; i++) {
        join(queues, queued, task, replicas_at(queues->sim, task, i), DISTANCE_NODE);
        join(queues, queued, task, replicas_at(queues->sim, task, i), DISTANCE_RACK);
    }
    if (!replicas)
        join(queues, queued, task, 0, DISTANCE_NO_DATA);
    if (!queues->by_job)
        join(queues, queued, task, 0, DISTANCE_REMOTE);
    idmap_put(&queues->by_task, task->number, queued);
}

static void leave(struct locality_queues *queues, struct queue_entry *entry)
{
    struct place_queue *queue = entry->queue;
    TAILQ_REMOVE(&queue->entries, entry, link);
    if (--queue->length)
        return;
    idmap_remove(&queues->by_key, key_of(queues, queue->job, queue->place));
    TAILQ_REMOVE(&queues->places[queue->place], queue, link);
    free(queue);
}

void locality_queues_remove(struct locality_queues *queues, const struct task *task)
{
    struct task_entries *queued = idmap_remove(&queues->by_task, task->number);
    for (size_t i = 0; i < queued->count; i++)
        leave(queues, &queued->entries[i]);
    free(queued);
}

void locality_queues_destroy(struct locality_queues *queues)
{
    const struct job *job = NULL;
    const struct task *task = NULL;
    TAILQ_FOREACH (job, &queues->sim->jobs, link)
        TAILQ_FOREACH (task, &job->waiters, link)
            locality_queues_remove(queues, task);
    idmap_free(&queues->by_key);
    idmap_free(&queues->by_task);
}

static struct task *first_in_queue(const struct sim *sim, const struct place_queue *queue,
                                   uint32_t node)
{
    uint64_t tries = locality_queues_lookahead(sim);
    for (struct queue_entry *at = TAILQ_FIRST(&queue->entries); at && tries--;
         at = TAILQ_NEXT(at, link))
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
    const struct place_queue *queue =
        TAILQ_EMPTY(&queues->places[place]) ? NULL : find_queue(queues, job, place);
    return queue ? first_in_queue(queues->sim, queue, node) : NULL;
}

struct task *locality_queues_first(const struct locality_queues *queues, uint32_t node,
                                   enum distance reach, uint64_t limit)
{
    uint64_t tries = locality_queues_lookahead(queues->sim);
    const struct place_queue *queue = NULL;
    TAILQ_FOREACH (queue, &queues->places[place_of(queues, node, reach)], link) {
        if (queue->job && queue->job->running >= limit)
            continue;
        struct task *task = first_in_queue(queues->sim, queue, node);
        if (task || !--tries)
            return task;
    }
    return NULL;
}

uint64_t locality_queues_length(const struct locality_queues *queues, const struct job *job,
                                uint32_t node)
{
    const struct place_queue *queue = find_queue(queues, job, node);
    return queue ? queue->length : 0;
}
