/* The cluster at work: what stands behind the calls of frame.h. It is fed by a trace or by a
 * snapshot. */
#pragma once

#include "sim/events.h"
#include "sim/jobs.h"
#include "sim/site/power.h"

struct engine_counter {
    const char *name;
    uint64_t value;
};

struct engine_totals {
    double remote_bytes;
    uint64_t kills;
    double lost; /* nanoseconds of a slot */
};

struct engine {
    struct sim sim; /* first, so that a scheduler's pointer leads here */
    const struct scheduler *scheduler;
    void (*finished)(struct engine *engine, struct task *task); /* which is then the feeder's */

    struct site *own_site; /* if the scenario has none */
    struct events events;
    struct storage *storage;
    struct power *power;
    struct jobs jobs;
    bool is_to_decide;

    bool out_of_time;
    bool has_failed;
    struct error failure;

    struct engine_totals totals;
    struct engine_counter **counters;
    size_t counter_count;
};

/* Makes the cluster and its scheduler. The scenario has its `nodes`. Stop it even after a failure.
 */
bool engine_start(struct engine *engine, const struct scenario *scenario, bool is_snapshot,
                  struct error *error);
void engine_stop(struct engine *engine);

/* Fails if the scheduler has. */
bool engine_check(const struct engine *engine, struct error *error);

/* Fails, naming the task, if it is too large for every node. */
bool engine_admit(const struct engine *engine, const struct task *task, struct error *error);

/* Whether some one node has all its cpus and memory. */
bool engine_has_node_for(const struct engine *engine, const struct task *task);

/* Gives the scheduler a task that is ready. */
void engine_offer(struct engine *engine, struct task *task);

/* A handler for sim_after(): the cluster grows to its full size. */
sim_handler engine_grow;

/* Handles the next event, unless there is none up to `limit`. */
static inline bool engine_step(struct engine *engine, int64_t limit)
{
    const struct event *event = engine->has_failed ? NULL : events_take(&engine->events, limit);
    if (!event)
        return false;
    engine->sim.now = event->time;
    event->handler(&engine->sim, event->item, event->number);
    return true;
}

static inline void engine_run_until(struct engine *engine, int64_t limit)
{
    for (bool more = true; more;)
        more = engine_step(engine, limit);
}

/* Forgets the figures so far. */
void engine_start_counting(struct engine *engine);

/* Adds the members from `fairness` to `counters` to a result, and the scheduler's own. */
void engine_write(struct engine *engine, json_t *result);

static inline struct engine *engine_of(struct sim *sim)
{
    return (struct engine *)sim;
}

/* The clock stops at its end, so that the run can wind down and say so. */
static inline int64_t engine_time_after(struct engine *engine, int64_t time, int64_t delay)
{
    if (delay < TRACE_TIME_MAX - time)
        return time + delay;
    engine->out_of_time = true;
    return TRACE_TIME_MAX;
}

/* Tells the meter what a node now draws. */
void engine_meter_node(struct engine *engine, uint32_t node);
