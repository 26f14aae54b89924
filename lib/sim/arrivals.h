/* Feeds the tasks of a trace to a run, each at its time of submission. A task with dependencies is
 * held back until they have finished. The times between submissions can be scaled to reach a given
 * load. */
#pragma once

#include "base/fifo.h"
#include "sim/scenario.h"
#include "sim/task.h"

struct arrivals_settings {
    int64_t origin; /* when the first task is submitted */
    double stretch; /* multiplies the time between submissions */
    /* From this long after the origin, tasks come `surge` times as fast. */
    int64_t surge_at;
    double surge;
    enum scenario_cpus cpus;
    bool detailed; /* fill in each task's `details` and `request.cpus` */
    bool counts_gpus;
};

/* Finds the stretch at which the trace offers `load` to that many slots. */
bool arrivals_stretch_for(struct trace *trace, enum scenario_cpus cpus, double load, double slots,
                          double *stretch, struct error *error);

struct arrivals {
    int64_t due;      /* when the next task is submitted, or NEVER */
    uint64_t blocked; /* how many tasks still wait for others */

    struct arrivals_settings settings;
    struct trace *trace;
    const struct trace_task *row; /* the next row, or NULL */
    uint32_t pieces_left;         /* the tasks that this row has yet to make */
    int64_t first_submit;
    uint64_t taken;
    struct dependency_counter *dependencies;
    struct fifo released;
    struct task **blocks; /* the arrays in which all tasks lie */
    size_t block_count;
    struct task *spares; /* a stack, since the task that ended last is still in the CPU's cache */
};

/* Rewinds the trace. arrivals_free() frees the tasks too, and also takes a zeroed struct. */
void arrivals_start(struct arrivals *arrivals, struct trace *trace,
                    struct arrivals_settings settings);
void arrivals_free(struct arrivals *arrivals);

/* Takes the task that is due. Returns NULL if it must wait for others. */
struct task *arrivals_take(struct arrivals *arrivals);

/* Frees a task that has ended, at `now`. */
void arrivals_finish(struct arrivals *arrivals, struct task *task, int64_t now);

/* Returns a task whose dependencies have finished since it was taken, or NULL. */
struct task *arrivals_take_released(struct arrivals *arrivals);
