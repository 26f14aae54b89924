/* The discrete-event engine: the state behind the calls of scheduler.h, and the loop over its
 * events. A trace or a snapshot feeds it with tasks. */
#pragma once

#include "sim/cluster/power.h"
#include "sim/events.h"
#include "sim/jobs.h"
#include "sim/lru.h"

struct sim_engine_counter {
    const char *name;
    uint64_t value;
};

struct sim_engine {
    struct sim sim; /* first, so that sim_engine_of() is a cast */
    const struct scheduler *scheduler;
    void (*finished)(struct sim_engine *engine, struct task *task); /* hands the task back */

    struct cluster *own_cluster; /* if the scenario has none */
    struct events events;
    struct lru *caches; /* of objects, by node; NULL until the first is read */
    struct power power;
    bool has_slept; /* any node, at any time */
    struct jobs jobs;
    struct fifo allocations; /* of sim_alloc() */
    bool is_decision_pending;
    bool is_counting;     /* false during a warm-up */
    bool announces_slots; /* each new one, to the scheduler's next() */

    bool out_of_time;
    bool has_failed;
    struct error failure;

    double remote_bytes;
    uint64_t kills;
    double lost; /* to kills, in nanoseconds of a slot */
    struct sim_engine_counter **counters;
    size_t counter_count;
};

/* Creates the cluster and scheduler of a settled scenario. Stop the engine even if this fails. */
bool sim_engine_start(struct sim_engine *engine, const struct scenario *scenario, bool is_snapshot,
                      struct error *error);
void sim_engine_stop(struct sim_engine *engine);

/* Fails with the scheduler's error, if it has called sim_fail(). */
bool sim_engine_check(const struct sim_engine *engine, struct error *error);

/* Fails, naming the task, if it is too large for every node. */
bool sim_engine_admit(const struct sim_engine *engine, const struct task *task,
                      struct error *error);

/* Returns whether the empty cluster has room for the task: `whole` on one node, or in any slots. */
bool sim_engine_has_room_for(const struct sim_engine *engine, const struct task *task, bool whole);

/* Gives the scheduler a task that is ready. */
void sim_engine_offer(struct sim_engine *engine, struct task *task);

/* A handler for sim_after(): the cluster grows to its full size. */
sim_handler sim_engine_grow;

/* Handles the next event. Returns false if there is none up to `limit`. */
static inline bool sim_engine_step(struct sim_engine *engine, int64_t limit)
{
    const struct event *event = engine->has_failed ? NULL : events_take(&engine->events, limit);
    if (!event)
        return false;
    engine->sim.now = event->time;
    event->handler(&engine->sim, event->item, event->number);
    return true;
}

static inline void sim_engine_run_until(struct sim_engine *engine, int64_t limit)
{
    for (bool more = true; more;)
        more = sim_engine_step(engine, limit);
}

/* Resets the figures, as after a warm-up. */
void sim_engine_start_counting(struct sim_engine *engine);

/* Fills in the figures from `fairness` to `peak_inlet_c`, and the scheduler's own. */
void sim_engine_report(struct sim_engine *engine, struct result *result);

static inline struct sim_engine *sim_engine_of(struct sim *sim)
{
    return (struct sim_engine *)sim;
}

/* Returns `time` plus `delay`. The clock saturates, so that the run can end and report that. */
static inline int64_t sim_engine_time_after(struct sim_engine *engine, int64_t time, int64_t delay)
{
    if (delay < TRACE_TIME_MAX - time)
        return time + delay;
    engine->out_of_time = true;
    return TRACE_TIME_MAX;
}

/* Tells the power model what a node now draws. */
void sim_engine_meter_node(struct sim_engine *engine, uint32_t node);
