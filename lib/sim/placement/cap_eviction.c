#include "sim/placement/cap_eviction.h"

#include "base/mem.h"

struct candidate {
    struct task *task;
    float worth; /* of each slot to its user, on top of the user's older tasks */
};

/* The cluster as it would be. */
struct trial {
    const struct sim *sim;
    uint32_t *busy; /* slots, by node */
    double watts;
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_age(const struct task *a, const struct task *b)
{
    return COMPARE(a->start, b->start) ?: COMPARE(a->number, b->number);
}

static int by_user(const void *left, const void *right)
{
    const struct task *a = ((const struct candidate *)left)->task;
    const struct task *b = ((const struct candidate *)right)->task;
    return COMPARE(a->user, b->user) ?: by_age(a, b);
}

/* Of equals, the youngest loses the least work. */
static int by_worth(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return COMPARE(a->worth, b->worth) ?: by_age(b->task, a->task);
}

static void rank(struct candidate *candidates, size_t count, const struct utilities *utilities)
{
    qsort(candidates, count, sizeof *candidates, by_user);
    uint64_t held = 0;
    for (size_t i = 0; i < count; i++) {
        const struct task *task = candidates[i].task;
        if (i && task->user != candidates[i - 1].task->user)
            held = 0;
        candidates[i].worth =
            utility_margin(utilities_find(utilities, task->user), held, task->cpus);
        held += task->cpus;
    }
    qsort(candidates, count, sizeof *candidates, by_worth);
}

static double watts_of(const struct trial *trial, uint32_t node)
{
    uint32_t busy = trial->busy[node];
    return busy ? power_manager_watts(cluster_node(trial->sim->cluster, node), busy) : 0;
}

/* With a `step` of 1 the task runs, and with -1 it no longer does. */
static void move(struct trial *trial, const struct task *task, int step)
{
    for (uint32_t i = 0; i < task->held; i++) {
        uint32_t node = task_node(task, i);
        double before = watts_of(trial, node);
        trial->busy[node] += (uint32_t)step;
        trial->watts += watts_of(trial, node) - before;
    }
}

void cap_eviction_choose(const struct power_manager *manager, const struct utilities *utilities,
                         struct fifo *evicted)
{
    const struct sim *sim = manager->sim;
    struct trial trial = {sim, mem_array(uint32_t, sim->nodes), sim_total_watts(sim)};
    for (uint32_t node = 0; node < sim->nodes; node++)
        if (sim->node_states[node].mode == NODE_AWAKE)
            trial.watts -= sim_watts(sim)[node] - cluster_node(sim->cluster, node)->sleep_w;

    struct candidate *candidates = mem_array(struct candidate, sim->slots - sim->free_slots);
    size_t count = 0;
    const struct job *job = NULL;
    struct task *task = NULL;
    TAILQ_FOREACH (job, &sim->jobs, link)
        TAILQ_FOREACH (task, &job->runners, link) {
            candidates[count++].task = task;
            move(&trial, task, 1);
        }
    rank(candidates, count, utilities);

    size_t gone = 0;
    while (gone < count && !power_manager_allows(manager, trial.watts))
        move(&trial, candidates[gone++].task, -1);
    /* The last to go may have freed much more than was needed, by emptying a node. */
    while (gone--) {
        task = candidates[gone].task;
        move(&trial, task, 1);
        if (!power_manager_allows(manager, trial.watts)) {
            move(&trial, task, -1);
            fifo_push(evicted, struct task *, task);
        }
    }
    free(candidates);
    free(trial.busy);
}
