#include "sim/placement/pull.h"

#include <math.h>
#include <sys/param.h>

#include "base/fifo.h"
#include "sim/placement/gang_pool.h"
#include "sim/placement/matching.h"
#include "sim/placement/rate_limiter.h"

/* As in the real switch. */
#define OFFER_PERIOD (100 * MICROSECOND)

struct pull {
    struct rate_limiter limiter;
    struct matching *matching; /* if it is not NULL, it has the tasks and the idle slots */
    struct gang_pool *gangs;   /* and so does this */
    pull_filter *suits;
    const void *context;
    int64_t poll;
    int64_t pass_time;
    uint64_t *recirculations;
    struct fifo queues[MATCHING_PRIORITIES];
    size_t priorities; /* no task has used a later queue */
    uint64_t queued;
    struct task *gathering; /* a gang with only some of its slots, which gets each free one */
    struct fifo idle;       /* the nodes of the slots that found no task, the longest idle first */
    bool armed;             /* a timer is set that will retry those slots */

    /* This many idle slots have yet to poll in the present round, which ends at `round_end`. */
    size_t round_left;
    int64_t round_end;
};

void *pull_create(struct sim *sim, double packet_rate, pull_filter *suits, const void *context)
{
    struct pull *pull = sim_new(sim, struct pull);
    pull->limiter = rate_limiter_create(sim, packet_rate);
    pull->suits = suits;
    pull->context = context;
    pull->pass_time = suits ? SIM_OPTIONS(sim, recirculation_options)->pass_time : 0;
    pull->poll = SIM_OPTIONS(sim, poll_options)->poll;
    pull->recirculations = suits ? sim_counter(sim, "recirculations") : NULL;
    pull->matching = sim->scenario->matches_needs ? matching_create(sim) : NULL;
    if (pull->matching && pull->poll)
        error_no(sim_fail(sim), "--poll is not modelled for tasks that are matched by their needs");
    pull->gangs = suits || pull->poll ? NULL : gang_pool_create(sim, pull->limiter);
    return pull;
}

void pull_destroy(struct sim *sim)
{
    struct pull *pull = sim->state;
    for (size_t i = 0; i < MATCHING_PRIORITIES; i++)
        fifo_free(&pull->queues[i]);
    fifo_free(&pull->idle);
    matching_destroy(pull->matching);
    gang_pool_destroy(pull->gangs);
}

/* Removes and returns the first task that suits `node`, or NULL. The skipped tasks keep their
 * order, and are counted in `*passed`. */
static struct task *take_task(struct sim *sim, struct fifo *queue, uint32_t node, uint64_t *passed)
{
    const struct pull *pull = sim->state;
    for (size_t at = 0; at < queue->count; at++, ++*passed) {
        struct task *task = fifo_at(queue, struct task *, at);
        if (pull->suits && !pull->suits(sim, pull->context, task, node))
            continue;
        for (; at > 0; at--)
            fifo_at(queue, struct task *, at) = fifo_at(queue, struct task *, at - 1);
        (void)fifo_pop(queue, struct task *);
        return task;
    }
    return NULL;
}

static bool serve(struct sim *sim, uint32_t node)
{
    struct pull *pull = sim->state;
    if (!pull->queued)
        return false;
    struct task *task = pull->gathering;
    uint64_t passed = 0;
    for (size_t priority = pull->priorities; !task && priority-- > 0;)
        task = take_task(sim, &pull->queues[priority], node, &passed);
    int64_t delay = sim->scenario->net_delay;
    if (passed) {
        *pull->recirculations += passed;
        rate_limiter_take(&pull->limiter, sim->now, passed);
        delay += (int64_t)fmin((double)passed * (double)pull->pass_time, 1e18);
    }
    if (!task)
        return false;
    pull->gathering = sim_start(sim, task, node, delay) ? NULL : task;
    pull->queued -= !pull->gathering;
    return true;
}

static void retry_idle_slot(struct sim *sim)
{
    struct pull *pull = sim->state;
    uint32_t node = fifo_pop(&pull->idle, uint32_t);
    if (!serve(sim, node))
        fifo_push(&pull->idle, uint32_t, node);
}

/* Returns how long a packet is queued if the idle slots' polls alone exceed the packet rate. */
static int64_t poll_congestion(const struct sim *sim)
{
    const struct pull *pull = sim->state;
    int64_t period = pull->poll + 2 * sim->scenario->net_delay;
    return MAX(0, (int64_t)((double)pull->idle.count * pull->limiter.cost) - period);
}

static sim_handler on_poll;

/* Polls that find nothing are not simulated, as they would be most events by far. Each idle slot
 * polls once in a round, at a uniformly random moment. This draws the earliest of those moments. */
static void await_poll(struct sim *sim)
{
    struct pull *pull = sim->state;
    int64_t from = sim->now;
    if (!pull->round_left) {
        from = MAX(from, pull->round_end);
        pull->round_left = pull->idle.count;
        pull->round_end =
            clock_min(from + pull->poll + 2 * sim->scenario->net_delay + poll_congestion(sim),
                      TRACE_TIME_MAX);
    }
    double share = 1 - pow(random_unit(&sim->random), 1 / (double)pull->round_left);
    int64_t time = from + (int64_t)((double)(pull->round_end - from) * share);
    sim_after(sim, time - sim->now, on_poll, NULL, 0);
}

static sim_handler on_offer_due;

/* Sets a timer to retry the idle slots, if tasks wait. */
static void arm(struct sim *sim)
{
    struct pull *pull = sim->state;
    if (pull->armed)
        return;
    pull->armed = pull->queued && pull->idle.count;
    if (!pull->armed) {
        pull->round_left = 0;
        pull->round_end = 0;
    } else if (pull->poll) {
        await_poll(sim);
    } else {
        sim_after(sim, OFFER_PERIOD, on_offer_due, NULL, 0);
    }
}

static void on_poll(struct sim *sim, void *item, uint32_t number)
{
    struct pull *pull = sim->state;
    pull->armed = false;
    pull->round_left--;
    retry_idle_slot(sim);
    arm(sim);
}

static void offer_to_parked(struct sim *sim)
{
    const struct pull *pull = sim->state;
    for (size_t left = pull->idle.count; left && pull->queued; left--)
        retry_idle_slot(sim);
}

static void on_offer_due(struct sim *sim, void *item, uint32_t number)
{
    ((struct pull *)sim->state)->armed = false;
    offer_to_parked(sim);
    arm(sim);
}

static void handle_task(struct sim *sim, void *item, uint32_t number)
{
    struct pull *pull = sim->state;
    struct task *task = item;
    task->queued = sim->now;
    if (pull->matching) {
        matching_add_task(pull->matching, task);
        return;
    }
    size_t priority = matching_priority(task);
    pull->priorities = MAX(pull->priorities, priority + 1);
    fifo_push(&pull->queues[priority], struct task *, task);
    pull->queued++;
    if (!pull->poll)
        offer_to_parked(sim);
    arm(sim);
}

static void handle_request(struct sim *sim, void *item, uint32_t node)
{
    struct pull *pull = sim->state;
    if (pull->matching) {
        matching_add_request(pull->matching, node);
    } else if (!serve(sim, node)) {
        fifo_push(&pull->idle, uint32_t, node);
        arm(sim);
    }
}

static inline void pass_limiter(struct sim *sim, uint64_t packets, sim_handler *handle, void *item,
                                uint32_t node)
{
    struct pull *pull = sim->state;
    int64_t wait = rate_limiter_take(&pull->limiter, sim->now, packets);
    if (pull->poll)
        wait += poll_congestion(sim);
    if (wait)
        sim_after(sim, wait, handle, item, node);
    else
        handle(sim, item, node);
}

/* Many tasks share a packet, so a task costs none and only waits for earlier packets. */
static void on_task(struct sim *sim, void *task, uint32_t number)
{
    pass_limiter(sim, 0, handle_task, task, 0);
}

static void on_request(struct sim *sim, void *item, uint32_t node)
{
    pass_limiter(sim, 1, handle_request, NULL, node);
}

void pull_offer(struct sim *sim, struct task *task)
{
    const struct pull *pull = sim->state;
    if (pull->gangs)
        gang_pool_offer(sim, pull->gangs, task);
    else
        sim_send(sim, on_task, task, 0);
}

void pull_next(struct sim *sim, uint32_t node, const struct task *finished)
{
    const struct pull *pull = sim->state;
    if (pull->gangs)
        gang_pool_finish(sim, pull->gangs, finished);
    else if (finished)
        sim_send(sim, on_request, NULL, node);
    else
        handle_request(sim, NULL, node);
}
