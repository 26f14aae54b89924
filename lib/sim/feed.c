#include "sim/feed.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/escape.h"
#include "base/fifo.h"
#include "base/mem.h"

struct gate {
    uint32_t unfinished;
    uint32_t waiter_count;
    struct task **waiters;
};

struct feed {
    struct feed_settings settings;
    struct trace *trace;
    const struct trace_task *row; /* the next, or NULL */
    uint32_t pieces_left;         /* of the tasks that it makes */
    int64_t first_submit;
    int64_t due;
    uint64_t taken;
    struct gate *gates;
    uint64_t blocked;
    struct fifo released;
    struct task **tasks; /* all that were ever made */
    size_t task_count;
    struct task **spares; /* the last to be freed is still in the cache */
    size_t spare_count;
};

bool feed_stretch_for(struct trace *trace, enum scenario_cpus cpus, double load, double slots,
                      double *stretch, struct error *error)
{
    const struct trace_extent *extent = trace_extent(trace);
    double span = clock_seconds(extent->last_submit - extent->first_submit);
    double work = cpus == CPUS_ONE ? extent->duration_s : extent->work_s;
    if (span <= 0 || work <= 0)
        return error_input(error, "%s: --load cannot pace it, as %s", trace_name(trace),
                           span > 0 ? "its tasks take no time" : "its tasks all come at once");
    *stretch = work / (load * slots * span);
    return true;
}

static int64_t scaled(int64_t time, double factor)
{
    return factor == 1 ? time : (int64_t)fmin((double)time * factor + 0.5, (double)TRACE_TIME_MAX);
}

static void pace_row(struct feed *feed)
{
    const struct feed_settings *settings = &feed->settings;
    if (!feed->row) {
        feed->due = NEVER;
        return;
    }
    int64_t time = scaled(feed->row->submit - feed->first_submit, settings->stretch);
    if (time > settings->surge_at)
        time = settings->surge_at + scaled(time - settings->surge_at, 1 / settings->surge);
    feed->due = clock_min(settings->origin + clock_min(time, TRACE_TIME_MAX), TRACE_TIME_MAX);
    feed->pieces_left = settings->cpus == CPUS_SPLIT ? feed->row->cpus : 1;
    for (size_t i = 0; feed->pieces_left > 1 && i < TRACE_GATES_OF_TASK; i++)
        feed->gates[feed->row->counts_toward[i]].unfinished += feed->pieces_left - 1;
}

struct feed *feed_create(struct trace *trace, const struct feed_settings *settings)
{
    const struct trace_shape *shape = trace_shape(trace);
    struct feed *feed = mem_new(struct feed);
    feed->settings = *settings;
    feed->trace = trace;
    feed->gates = mem_array(struct gate, (size_t)shape->gate_count + 1);
    for (uint32_t gate = 1; gate <= shape->gate_count; gate++)
        feed->gates[gate].unfinished = shape->gate_sizes[gate];
    trace_rewind(trace);
    feed->row = trace_next(trace);
    feed->first_submit = feed->row ? feed->row->submit : 0;
    pace_row(feed);
    return feed;
}

static void free_lists(struct task *task)
{
    if (task->prefer || task->others || task->names) {
        free(task->prefer);
        free(task->others);
        free(task->names);
        task->prefer = task->others = NULL;
        task->names = NULL;
    }
}

static void open_gate(struct feed *feed, struct gate *gate, int64_t now)
{
    for (uint32_t i = 0; i < gate->waiter_count; i++) {
        struct task *task = gate->waiters[i];
        if (--task->unmet == 0) {
            task->ready = now > task->submit ? now : task->submit;
            fifo_push(&feed->released, struct task *, task);
            feed->blocked--;
        }
    }
    free(gate->waiters);
    *gate = (struct gate){0};
}

void feed_destroy(struct feed *feed)
{
    if (!feed)
        return;
    for (uint32_t gate = 1; gate <= trace_shape(feed->trace)->gate_count; gate++)
        free(feed->gates[gate].waiters);
    for (size_t i = 0; i < feed->task_count; i++) {
        free_lists(feed->tasks[i]);
        free(feed->tasks[i]);
    }
    free(feed->tasks);
    free(feed->spares);
    fifo_free(&feed->released);
    free(feed->gates);
    free(feed);
}

int64_t feed_due(const struct feed *feed)
{
    return feed->due;
}

static char *names_of(struct trace *trace)
{
    struct span job, task;
    struct buf names = {0};
    trace_names(trace, &job, &task);
    buf_add_text(&names, "\"job\":\"");
    escape_json(&names, job);
    buf_add_text(&names, task.size ? "\",\"task\":\"" : "");
    escape_json(&names, task);
    buf_add_byte(&names, '"');
    return buf_text(&names);
}

static struct task *make_task(struct feed *feed)
{
    const struct trace_task *row = feed->row;
    if (!feed->spare_count) {
        feed->spares = mem_grow(feed->spares, feed->task_count, sizeof(struct task *));
        feed->tasks = mem_grow(feed->tasks, feed->task_count, sizeof(struct task *));
        feed->spares[feed->spare_count++] = feed->tasks[feed->task_count++] = mem_new(struct task);
    }
    struct task *task = feed->spares[--feed->spare_count];
    task->number = feed->taken++;
    task->job = row->job;
    task->object = row->object;
    task->input_bytes = row->input_bytes;
    task->duration = row->duration;
    task->cpus = feed->settings.cpus == CPUS_GANG ? row->cpus : 1;
    task->priority = row->priority;
    task->prefer_count = row->prefer_count;
    task->submit = task->ready = task->queued = feed->due;
    task->scratch = task->held = task->unmet = 0;
    task->names = feed->settings.named ? names_of(feed->trace) : NULL;
    memcpy(task->counts_toward, row->counts_toward, sizeof task->counts_toward);
    if (row->prefer_count)
        task->prefer = memcpy(mem_array(uint32_t, row->prefer_count), row->prefer,
                              row->prefer_count * sizeof *row->prefer);
    return task;
}

struct task *feed_take(struct feed *feed)
{
    struct task *task = make_task(feed);
    for (uint32_t i = 0; i < feed->row->wait_count; i++) {
        struct gate *gate = &feed->gates[feed->row->waits_for[i]];
        if (gate->unfinished) {
            gate->waiters = mem_grow(gate->waiters, gate->waiter_count, sizeof(struct task *));
            gate->waiters[gate->waiter_count++] = task;
            task->unmet++;
        }
    }
    if (--feed->pieces_left == 0) {
        feed->row = trace_next(feed->trace);
        pace_row(feed);
    }
    feed->blocked += task->unmet > 0;
    return task->unmet ? NULL : task;
}

void feed_finish(struct feed *feed, struct task *task, int64_t now)
{
    for (size_t i = 0; i < TRACE_GATES_OF_TASK; i++) {
        struct gate *gate = &feed->gates[task->counts_toward[i]];
        if (task->counts_toward[i] && --gate->unfinished == 0)
            open_gate(feed, gate, now);
    }
    free_lists(task);
    feed->spares[feed->spare_count++] = task;
}

struct task *feed_take_released(struct feed *feed)
{
    return feed->released.count ? fifo_pop(&feed->released, struct task *) : NULL;
}

uint64_t feed_blocked(const struct feed *feed)
{
    return feed->blocked;
}
