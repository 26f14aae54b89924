#include "sim/arrivals.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/escape.h"

enum { BLOCK_TASKS = 64 };

struct dependency_counter {
    uint32_t unfinished;
    uint32_t waiter_count;
    struct task **waiters;
};

bool arrivals_stretch_for(struct trace *trace, enum scenario_cpus cpus, double load, double slots,
                          double *stretch, struct error *error)
{
    const struct trace_extent *extent = trace_extent(trace);
    double span = clock_seconds(extent->last_submit - extent->first_submit);
    double work = cpus == CPUS_ONE ? extent->duration_s : extent->work_s;
    if (span <= 0 || work <= 0)
        return error_input(error, "%s: --load cannot pace it, as %s", trace->origin.name,
                           span > 0 ? "its tasks take no time" : "its tasks all come at once");
    *stretch = work / (load * slots * span);
    return true;
}

static int64_t scaled(int64_t time, double factor)
{
    return factor == 1 ? time : (int64_t)fmin((double)time * factor + 0.5, (double)TRACE_TIME_MAX);
}

static void pace_row(struct arrivals *arrivals)
{
    const struct arrivals_settings *settings = &arrivals->settings;
    if (!arrivals->row) {
        arrivals->due = NEVER;
        return;
    }
    int64_t time = scaled(arrivals->row->submit - arrivals->first_submit, settings->stretch);
    if (time > settings->surge_at)
        time = settings->surge_at + scaled(time - settings->surge_at, 1 / settings->surge);
    arrivals->due = clock_min(settings->origin + clock_min(time, TRACE_TIME_MAX), TRACE_TIME_MAX);
    arrivals->pieces_left = settings->cpus == CPUS_SPLIT ? arrivals->row->cpus : 1;
    for (size_t i = 0; arrivals->pieces_left > 1 && i < TRACE_DEPENDENCIES_OF_TASK; i++)
        arrivals->dependencies[arrivals->row->counts_toward[i]].unfinished +=
            arrivals->pieces_left - 1;
}

void arrivals_start(struct arrivals *arrivals, struct trace *trace,
                    struct arrivals_settings settings)
{
    const struct trace_shape *shape = &trace->shape;
    *arrivals = (struct arrivals){
        .settings = settings,
        .trace = trace,
        .dependencies = mem_array(struct dependency_counter, (size_t)shape->dependency_count + 1)};
    for (uint32_t counter = 1; counter <= shape->dependency_count; counter++)
        arrivals->dependencies[counter].unfinished = shape->dependency_sizes[counter];
    trace_rewind(trace);
    arrivals->row = trace_next(trace);
    arrivals->first_submit = arrivals->row ? arrivals->row->submit : 0;
    pace_row(arrivals);
}

static void free_lists(struct task *task)
{
    if (task->prefer || task->others) {
        free(task->prefer);
        free(task->others);
        task->prefer = task->others = NULL;
    }
}

static void release_waiters(struct arrivals *arrivals, struct dependency_counter *counter,
                            int64_t now)
{
    for (uint32_t i = 0; i < counter->waiter_count; i++) {
        struct task *task = counter->waiters[i];
        if (--task->unmet == 0) {
            task->ready = now > task->submit ? now : task->submit;
            fifo_push(&arrivals->released, struct task *, task);
            arrivals->blocked--;
        }
    }
    free(counter->waiters);
    *counter = (struct dependency_counter){0};
}

static void free_block(struct task *block)
{
    for (struct task *task = block; task < block + BLOCK_TASKS; task++) {
        free_lists(task);
        task_details_destroy(task->details);
    }
    free(block);
}

void arrivals_free(struct arrivals *arrivals)
{
    if (!arrivals->trace)
        return;
    for (uint32_t counter = 1; counter <= arrivals->trace->shape.dependency_count; counter++)
        free(arrivals->dependencies[counter].waiters);
    for (size_t i = 0; i < arrivals->block_count; i++)
        free_block(arrivals->blocks[i]);
    free(arrivals->blocks);
    fifo_free(&arrivals->released);
    free(arrivals->dependencies);
}

static char *names_of(const struct row *row)
{
    struct buf names = {0};
    buf_add_text(&names, "\"job\":\"");
    escape_json(&names, row->job);
    buf_add_text(&names, row->task.size ? "\",\"task\":\"" : "");
    escape_json(&names, row->task);
    buf_add_byte(&names, '"');
    return buf_text(&names);
}

/* Returns what each piece of a task was measured to use. A task that was idle uses a thousandth of
 * a cpu, since 0 means unknown. */
static struct resources use_of(const struct row *row, uint32_t pieces)
{
    double cpus = row_used_cpus(row);
    return (struct resources){.cpus = cpus < 0 ? 0 : fmax(cpus / pieces, 1e-3),
                              .memory = row->use.memory / pieces};
}

/* A spare task keeps its details, for the next one to overwrite. */
static void add_details(const struct arrivals *arrivals, struct task *task)
{
    const struct trace_task *row = arrivals->row;
    const struct row *given = trace_row(arrivals->trace);
    enum scenario_cpus cpus = arrivals->settings.cpus;
    task->request.cpus = fmin(given->cpus ?: 1, task->cpus);
    task->details = task->details ?: mem_new(struct task_details);
    free(task->details->names);
    *task->details = (struct task_details){
        .names = names_of(given),
        .used = use_of(given, cpus == CPUS_SPLIT ? row->cpus : 1),
        .requested = row->requested,
        .nodes = cpus != CPUS_GANG ? 0 : row->nodes ?: arrivals->trace->shape.is_within_nodes,
        .is_exclusive = row->is_exclusive && cpus != CPUS_SPLIT};
}

static void add_spare(struct arrivals *arrivals, struct task *task)
{
    task->next_spare = arrivals->spares;
    arrivals->spares = task;
}

static struct task *take_spare(struct arrivals *arrivals)
{
    if (!arrivals->spares) {
        struct task *block = mem_array(struct task, BLOCK_TASKS);
        arrivals->blocks = mem_grow(arrivals->blocks, arrivals->block_count, sizeof(struct task *));
        arrivals->blocks[arrivals->block_count++] = block;
        for (size_t i = BLOCK_TASKS; i-- > 0;)
            add_spare(arrivals, &block[i]);
    }
    struct task *task = arrivals->spares;
    arrivals->spares = task->next_spare;
    task->owner = NULL;
    return task;
}

static struct task *make_task(struct arrivals *arrivals)
{
    const struct trace_task *row = arrivals->row;
    struct task *task = take_spare(arrivals);
    task->number = arrivals->taken++;
    task->job = row->job;
    task->object = row->object;
    task->input_bytes = row->input_bytes;
    task->duration = row->duration;
    task->cpus = arrivals->settings.cpus == CPUS_GANG ? row->cpus : 1;
    task->gpus = arrivals->settings.counts_gpus ? row->gpus : 0;
    task->priority = row->priority;
    task->prefer_count = row->prefer_count;
    task->submit = task->ready = task->queued = arrivals->due;
    task->scratch = task->held = task->unmet = 0;
    task->is_packed = false;
    task->user = row->user;
    task->request.memory =
        arrivals->settings.cpus == CPUS_SPLIT ? row->memory / row->cpus : row->memory;
    if (arrivals->settings.detailed)
        add_details(arrivals, task);
    memcpy(task->counts_toward, row->counts_toward, sizeof task->counts_toward);
    if (row->prefer_count)
        task->prefer = memcpy(mem_array(uint32_t, row->prefer_count), row->prefer,
                              row->prefer_count * sizeof *row->prefer);
    return task;
}

struct task *arrivals_take(struct arrivals *arrivals)
{
    struct task *task = make_task(arrivals);
    for (uint32_t i = 0; i < arrivals->row->wait_count; i++) {
        struct dependency_counter *counter = &arrivals->dependencies[arrivals->row->waits_for[i]];
        if (counter->unfinished) {
            counter->waiters =
                mem_grow(counter->waiters, counter->waiter_count, sizeof(struct task *));
            counter->waiters[counter->waiter_count++] = task;
            task->unmet++;
        }
    }
    if (--arrivals->pieces_left == 0) {
        arrivals->row = trace_next(arrivals->trace);
        pace_row(arrivals);
    }
    arrivals->blocked += task->unmet > 0;
    return task->unmet ? NULL : task;
}

void arrivals_finish(struct arrivals *arrivals, struct task *task, int64_t now)
{
    for (size_t i = 0; i < TRACE_DEPENDENCIES_OF_TASK; i++) {
        struct dependency_counter *counter = &arrivals->dependencies[task->counts_toward[i]];
        if (task->counts_toward[i] && --counter->unfinished == 0)
            release_waiters(arrivals, counter, now);
    }
    free_lists(task);
    add_spare(arrivals, task);
}

struct task *arrivals_take_released(struct arrivals *arrivals)
{
    return arrivals->released.count ? fifo_pop(&arrivals->released, struct task *) : NULL;
}
