/* One pass through a trace: its tasks as they fall due, less those that wait for others. */
#pragma once

#include "sim/scenario.h"
#include "sim/task.h"

struct arrivals_settings {
    int64_t origin; /* when the first task is submitted */
    double stretch; /* of the time between submissions */
    /* From so long after the origin, tasks come `surge` times as fast. */
    int64_t surge_at;
    double surge;
    enum scenario_cpus cpus;
    bool named; /* tasks are to have their `names` and `request` */
};

/* The stretch at which the trace offers `slots` that `load`. */
bool arrivals_stretch_for(struct trace *trace, enum scenario_cpus cpus, double load, double slots,
                          double *stretch, struct error *error);

struct arrivals;

/* Rewinds the trace. The tasks are freed with the arrivals. */
struct arrivals *arrivals_create(struct trace *trace, const struct arrivals_settings *settings);
void arrivals_destroy(struct arrivals *arrivals);

/* When the next task is submitted, or NEVER. */
int64_t arrivals_due(const struct arrivals *arrivals);

/* Takes that task. Returns NULL if it waits for others, and is kept for arrivals_take_released().
 */
struct task *arrivals_take(struct arrivals *arrivals);

/* Frees a task that has ended, at `now`. */
void arrivals_finish(struct arrivals *arrivals, struct task *task, int64_t now);

/* A task whose wait that has ended, or NULL. */
struct task *arrivals_take_released(struct arrivals *arrivals);

/* How many tasks still wait for others. */
uint64_t arrivals_blocked(const struct arrivals *arrivals);
