#include "sim/placement/gang_pool.h"

#include <sys/param.h>

#include "base/fifo.h"
#include "sim/placement/matching.h"

/* Packets are handled in the order in which they come. So each is accounted for as it comes, and
 * only the start of a task waits for the packets before it. */
struct gang_pool {
    struct rate_limiter limiter;
    struct fifo sent; /* tasks on their way to the switch */
    struct fifo queues[MATCHING_PRIORITIES];
    struct task *gathering; /* the task that gets each free slot, or NULL if none waits */
    uint64_t lacking;       /* its slots */
    uint64_t idle;
};

struct gang_pool *gang_pool_create(struct sim *sim, struct rate_limiter limiter)
{
    if (!sim_pool_slots(sim))
        return NULL;
    struct gang_pool *pool = sim_new(sim, struct gang_pool);
    pool->limiter = limiter;
    pool->idle = scenario_slots(sim->scenario);
    return pool;
}

void gang_pool_destroy(struct gang_pool *pool)
{
    if (!pool)
        return;
    fifo_free(&pool->sent);
    for (size_t i = 0; i < MATCHING_PRIORITIES; i++)
        fifo_free(&pool->queues[i]);
}

static void start(struct sim *sim, void *item, uint32_t number)
{
    struct task *task = item;
    sim_pack(sim, task, 0, sim->scenario->net_delay);
    sim_add_busy_slots(sim, task->cpus);
}

/* Returns whether a task is gathering slots. It is chosen only when a slot is there for it. */
static bool choose_task(struct gang_pool *pool)
{
    for (size_t priority = MATCHING_PRIORITIES; !pool->gathering && priority-- > 0;) {
        if (pool->queues[priority].count) {
            pool->gathering = fifo_pop(&pool->queues[priority], struct task *);
            pool->lacking = pool->gathering->cpus;
        }
    }
    return pool->gathering;
}

/* Hands out free slots. If `are_requests`, each of them is a packet that is yet to be handled. */
static void serve(struct sim *sim, struct gang_pool *pool, uint64_t slots, bool are_requests)
{
    while (slots && choose_task(pool)) {
        uint64_t given = MIN(slots, pool->lacking);
        int64_t wait = rate_limiter_take(&pool->limiter, sim->now, are_requests ? given : 0);
        slots -= given;
        pool->lacking -= given;
        if (!pool->lacking) {
            sim_after(sim, wait, start, pool->gathering, 0);
            pool->gathering = NULL;
        }
    }
    rate_limiter_take(&pool->limiter, sim->now, are_requests ? slots : 0);
    pool->idle += slots;
}

static void on_task(struct sim *sim, void *item, uint32_t number)
{
    struct gang_pool *pool = item;
    struct task *task = fifo_pop(&pool->sent, struct task *);
    task->queued = sim->now + rate_limiter_take(&pool->limiter, sim->now, 0);
    fifo_push(&pool->queues[matching_priority(task)], struct task *, task);
    uint64_t idle = pool->idle;
    pool->idle = 0;
    serve(sim, pool, idle, false);
}

static void on_requests(struct sim *sim, void *pool, uint32_t slots)
{
    serve(sim, pool, slots, true);
}

void gang_pool_offer(struct sim *sim, struct gang_pool *pool, struct task *task)
{
    fifo_push(&pool->sent, struct task *, task);
    sim_send(sim, on_task, pool, 0);
}

void gang_pool_finish(struct sim *sim, struct gang_pool *pool, const struct task *task)
{
    sim_add_busy_slots(sim, -(int64_t)task->cpus);
    sim_send(sim, on_requests, pool, task->cpus);
}
