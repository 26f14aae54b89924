/* One pass through a trace: its tasks as they fall due, less those that wait for others. */
#pragma once

#include "sim/scenario.h"
#include "sim/task.h"

struct feed_settings {
    int64_t origin; /* when the first task is submitted */
    double stretch; /* of the time between submissions */
    /* From so long after the origin, tasks come `surge` times as fast. */
    int64_t surge_at;
    double surge;
    enum scenario_cpus cpus;
    bool named; /* tasks are to have their `names` */
};

/* The stretch at which the trace offers `slots` that `load`. */
bool feed_stretch_for(struct trace *trace, enum scenario_cpus cpus, double load, double slots,
                      double *stretch, struct error *error);

struct feed;

/* Rewinds the trace. The feed owns its tasks, and they go with it. */
struct feed *feed_create(struct trace *trace, const struct feed_settings *settings);
void feed_destroy(struct feed *feed);

/* When the next task is submitted, or NEVER. */
int64_t feed_due(const struct feed *feed);

/* Takes that task. Returns NULL if it waits for others, and is kept for feed_take_released(). */
struct task *feed_take(struct feed *feed);

/* Frees a task that has ended, at `now`. */
void feed_finish(struct feed *feed, struct task *task, int64_t now);

/* A task whose wait that has ended, or NULL. */
struct task *feed_take_released(struct feed *feed);

/* How many tasks still wait for others. */
uint64_t feed_blocked(const struct feed *feed);
