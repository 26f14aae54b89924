/* The interface between a scheduler and the simulator. Each scheduler is one file in
 * lib/sim/schedulers, and trace-schedulers(7) shows how to write one. */
#pragma once

#include "base/random.h"
#include "sim/registry.h"
#include "sim/scenario.h"
#include "sim/task.h"

/* A job exists while it has tasks that are ready or running. */
struct job {
    uint64_t waiting; /* both count slots, not tasks */
    uint64_t running;

    TAILQ_ENTRY(job) link;

    /* Only under a scheduler that has decide(). */
    uint64_t number;                     /* that of its first task */
    TAILQ_HEAD(task_list, task) waiters; /* by arrival, but a killed task goes first */
    struct task_list runners;            /* in order of start */
    max_align_t own[];                   /* the scheduler's `job_size` bytes, which start as 0 */
};

TAILQ_HEAD(job_list, job);

struct sim_node {
    uint32_t free;  /* slots */
    uint32_t tasks; /* a gang counts for each of its slots */
    uint32_t held;  /* slots that are idle until their gang has all of its own */
    uint32_t gpus;  /* in use */
    enum { NODE_AWAKE, NODE_ASLEEP, NODE_WAKING } mode;
    /* The cpus that packed tasks keep busy, and the memory of the tasks in slots. */
    struct resources used;
};

/* A scheduler changes only `random`, and what `state` leads to. */
struct sim {
    const struct scenario *scenario;
    int64_t now;
    int64_t origin; /* when this pass through the trace began */
    uint32_t nodes;
    uint32_t nodes_max; /* once the cluster has grown */
    struct random random;
    void *state; /* what create() returned */

    const struct cluster *cluster;
    struct sim_node *node_states;
    uint64_t slots;
    uint64_t free_slots; /* those of sleeping nodes too */
    uint64_t waiting;    /* tasks */
    uint64_t job_count;
    struct job_list jobs; /* by arrival; a scheduler may rely on it if it has decide() */

    /* No time will pass. Nodes may sleep and tasks run that the scheduler was never offered. */
    bool is_snapshot;
};

enum scheduler_ability {
    CAN_GANG = 1,  /* it gives a task as many slots as it has cpus */
    CAN_PACK = 2,  /* it uses sim_pack(), and never sim_start() */
    CAN_MATCH = 4, /* it can run each task whole on one node, with its memory and GPUs */
    /* It keeps its own account of the nodes, and uses sim_pack() for a task on any number of them.
     * All tasks of an instant are offered before those of that instant end. */
    CAN_BACKFILL = 8,
};

struct scheduler {
    const char *name;
    enum scheduler_ability abilities;
    enum basis_group topics; /* the figures of energy and heat that it is about, if any */
    /* The groups of its options, in the order in which results list them; at most seven. */
    const struct sim_option_group *options[8];
    void *(*create)(struct sim *sim);
    void (*destroy)(struct sim *sim); /* frees what did not come from sim_alloc() */

    /* Optional: returns whether the cluster could ever run a task. If not, it is left out. */
    bool (*admit)(struct sim *sim, const struct task *task);

    /* A client submits a task that is ready. The tasks of one instant come in a row. */
    void (*offer)(struct sim *sim, struct task *task);

    /* A slot of `node` wants its next task, and waits until sim_start() gives it one. `finished`
     * is what it ran, or NULL if it is new. */
    void (*next)(struct sim *sim, uint32_t node, const struct task *finished);

    /* Optional: sim->nodes has risen. Calls of next() for the new slots follow. */
    void (*grow)(struct sim *sim);

    /* For a scheduler that looks at the whole cluster and all jobs, and so may omit offer() and
     * next(). It is called after each instant in which a task came or ended, or a node woke. */
    void (*decide)(struct sim *sim);
    size_t job_size;
    /* Optional: the bytes that a decision may allocate and free again, for malloc() to keep. */
    int scratch_size;

    /* Optional: adds its own figures to a result. */
    void (*report)(struct sim *sim, struct result *result);
};

/* Defines the file's scheduler, from its members, and makes it known by its name. */
#define SCHEDULER(...)                                                                             \
    __attribute__((constructor)) static void register_scheduler(void)                              \
    {                                                                                              \
        static const struct scheduler scheduler = {__VA_ARGS__};                                   \
        registry_add(&scheduler);                                                                  \
    }

/* Returns the struct of one of the scheduler's option groups. Keep the pointer for a hot path. */
#define SIM_OPTIONS(sim, tag) SCENARIO_OPTIONS((sim)->scenario, tag)

/* Gives `task` a waiting slot of `node`, which it reaches after `delay`. Returns whether the task
 * now has all its cpus. If so it runs, and is no longer the scheduler's. */
bool sim_start(struct sim *sim, struct task *task, uint32_t node, int64_t delay);

/* `handler` is called with `item` and `number`: after `delay`, or when a message that is sent now
 * has crossed the network. Calls that are due at one instant keep their order. */
typedef void sim_handler(struct sim *sim, void *item, uint32_t number);
void sim_after(struct sim *sim, int64_t delay, sim_handler *handler, void *item, uint32_t number);
void sim_send(struct sim *sim, sim_handler *handler, void *item, uint32_t number);

/* Returns how far `node` is from the nearest of `count` others. */
enum distance sim_distance(const struct sim *sim, uint32_t node, const uint32_t *others,
                           uint32_t count);

/* Returns zeroed memory, which is freed at the end of the run, after destroy(). */
void *sim_alloc(struct sim *sim, size_t count, size_t size);
#define sim_new(sim, type) ((type *)sim_alloc(sim, 1, sizeof(type)))
#define sim_array(sim, type, count) ((type *)sim_alloc(sim, count, sizeof(type)))

/* Adds a counter to the result's `counters`, and returns it. Call it from create(). */
uint64_t *sim_counter(struct sim *sim, const char *name);

/* Ends the run, with the error that the caller then fills in. create() may return NULL after it. */
struct error *sim_fail(struct sim *sim);

static inline uint32_t sim_slots(const struct sim *sim, uint32_t node)
{
    return cluster_node(sim->cluster, node)->slots;
}

static inline uint32_t sim_free_gpus(const struct sim *sim, uint32_t node)
{
    return cluster_node(sim->cluster, node)->gpus - sim->node_states[node].gpus;
}

/* The rest is for schedulers that have decide(). This call runs it at the end of this instant. */
void sim_reconsider(struct sim *sim);

/* Returns what each of a task's slots takes. The memory is 0 if the nodes have no limit. */
static inline struct resources sim_slot_need(const struct sim *sim, const struct task *task)
{
    bool is_limited = sim->cluster->most.size.memory > 0;
    return (struct resources){
        .cpus = 1,
        .memory = is_limited ? cluster_memory(sim->cluster, task->request.memory) / task->cpus : 0};
}

/* Returns what the whole task takes on one node, as under sim_pack(). */
static inline struct resources sim_whole_need(const struct sim *sim, const struct task *task)
{
    struct resources need =
        resources_add((struct resources){0}, task->cpus, sim_slot_need(sim, task));
    need.cpus = task->request.cpus;
    return need;
}

/* Returns the slots and the memory that `node` has left, whether or not it is awake. */
static inline struct resources sim_room(const struct sim *sim, uint32_t node)
{
    const struct sim_node *state = &sim->node_states[node];
    struct resources room =
        resources_add(cluster_room(cluster_node(sim->cluster, node), false), -1, state->used);
    room.cpus = state->free;
    return room;
}

/* Returns whether one slot of the task can start on `node` now. */
bool sim_fits(const struct sim *sim, const struct task *task, uint32_t node);

/* Returns how long the task takes to fetch its data from that distance. */
int64_t sim_transfer_time(const struct sim *sim, const struct task *task, enum distance distance);

/* Stops a running task, whose work is lost. It waits again, and its slots are free; neither offer()
 * nor next() hears of that. */
void sim_kill(struct sim *sim, struct task *task);

/* Starts a whole task on `node`, without a slot. next() is called once when it ends. The node's
 * power follows the busy cpus that the scheduler reports with sim_set_usage(). */
void sim_pack(struct sim *sim, struct task *task, uint32_t node, int64_t delay);
void sim_set_usage(struct sim *sim, uint32_t node, double cpus);

/* Returns whether the power of each node matters. If not, a scheduler that packs may report only by
 * how many the busy slots of the whole cluster have risen. */
bool sim_meters_nodes(const struct sim *sim);
void sim_add_busy_slots(struct sim *sim, int64_t slots);

/* Call this from create(). If it returns true, the trace has gangs and nothing depends on where
 * they run. The scheduler must then count the slots itself and use sim_pack(), and next() is not
 * called for new slots. */
bool sim_pool_slots(struct sim *sim);

/* Only a node that is awake and has no tasks can sleep, and only one that sleeps can be woken.
 * Waking takes the node's wake-up time, at its idle power. */
void sim_sleep(struct sim *sim, uint32_t node);
void sim_wake(struct sim *sim, uint32_t node);

/* These return the watts of each node, of all, and of an awake node with `more` busy slots. */
const double *sim_watts(const struct sim *sim);
double sim_total_watts(const struct sim *sim);
double sim_watts_with(const struct sim *sim, uint32_t node, uint32_t more);
