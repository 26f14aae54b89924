#include "trace/stats.h"

#include <sys/param.h>

#include "base/varint.h"

enum { JOBS, USERS, OBJECTS, POPULARITY, ENDS, SORTER_COUNT };

/* These records are tiny, so a smaller batch holds as many. */
enum { BATCH = SORTER_BATCH / 2 };

static const struct span nothing = {"", 0};

static void count_task(struct trace_stats *stats, const struct trace_task *task)
{
    stats->shortest =
        stats->durations.total ? MIN(stats->shortest, task->duration) : task->duration;
    histogram_add(&stats->durations, (uint64_t)task->duration);
    stats->accesses += task->object != 0;
    stats->waiting += task->wait_count > 0;
    stats->dependencies += task->wait_count;
    stats->preferring += task->prefer_count > 0;
    stats->cpus += task->cpus;
    stats->memory += task->memory;
    stats->gpus += task->gpus;
    stats->gpu_time += task->gpus * (double)task->duration;
    stats->input_bytes += (double)task->input_bytes;
}

static void count_use(struct trace_stats *stats, const struct trace_task *task,
                      const struct row *row)
{
    stats->measured += row->use.has_cpu_time || row->use.memory > 0;
    stats->used_cpus_max = MAX(stats->used_cpus_max, row_used_cpus(row));
    stats->used_memory_max = MAX(stats->used_memory_max, row->use.memory);
    if (row->use.has_cpu_time) {
        stats->cpu_time += (double)row->use.cpu_time;
        stats->cpu_time_asked += task->cpus * (double)task->duration;
    }
    if (row->use.memory > 0 && task->memory > 1) {
        stats->memory_used += row->use.memory;
        stats->memory_asked += task->memory;
    }
}

static void count_batch(struct trace_stats *stats, const struct trace_task *task)
{
    stats->requested += (double)task->requested;
    stats->duration_requested += task->requested ? (double)task->duration : 0;
    stats->exclusive += task->is_exclusive;
    if (task->has_recorded_wait) {
        stats->wait += (double)task->recorded_wait;
        histogram_add(&stats->waits, (uint64_t)task->recorded_wait);
    }
}

static void gather(struct trace_stats *stats, struct trace *trace, struct sorter **sorters,
                   progress_reporter *progress)
{
    uint64_t job = 0;
    uint64_t user = 0;
    trace_rewind(trace);
    for (const struct trace_task *task; (task = trace_next(trace));) {
        if (progress && stats->durations.total % TRACE_PROGRESS_STEP == 0)
            progress("counting", stats->durations.total, trace->shape.tasks);
        count_task(stats, task);
        count_batch(stats, task);
        if (task->partition)
            partitions_count(&stats->partitions, trace_row(trace)->batch.partition, 1);
        if (trace->shape.has_use)
            count_use(stats, task, trace_row(trace));
        if (task->job != job)
            sorter_add(sorters[JOBS], (int64_t)(job = task->job), nothing);
        if (task->user && task->user != user)
            sorter_add(sorters[USERS], (int64_t)(user = task->user), nothing);
        if (task->object)
            sorter_add(sorters[OBJECTS], (int64_t)task->object, nothing);
        char cpus[VARINT_SIZE_MAX];
        size_t size = (size_t)(varint_put(cpus, task->cpus) - cpus);
        if (task->duration)
            sorter_add(sorters[ENDS], task->submit + task->duration, (struct span){cpus, size});
    }
}

/* Counts the distinct keys. If `popularity` is not NULL, it gets the negated number of times
 * that each key occurs, so that the most popular sorts first. */
static bool count_keys(struct sorter *keys, struct sorter *popularity, uint64_t *count,
                       struct error *error)
{
    int64_t key = 0;
    struct span record;
    if (!sorter_finish(keys, error))
        return false;
    for (bool more = sorter_next(keys, &key, &record); more; ++*count) {
        int64_t times = 0;
        for (int64_t first = key; more && key == first; times++)
            more = sorter_next(keys, &key, &record);
        if (popularity)
            sorter_add(popularity, -times, nothing);
    }
    return sorter_check(keys, error);
}

static bool count_top(struct trace_stats *stats, struct sorter *popularity, struct error *error)
{
    int64_t key = 0;
    struct span record;
    if (!sorter_finish(popularity, error))
        return false;
    for (uint64_t i = 0; i < howmany(stats->objects, 100) && sorter_next(popularity, &key, &record);
         i++)
        stats->top_accesses += (uint64_t)-key;
    return sorter_check(popularity, error);
}

static bool find_peak(struct trace_stats *stats, struct trace *trace, struct sorter *ends,
                      struct error *error)
{
    int64_t end = 0;
    struct span cpus;
    uint64_t busy = 0;
    if (!sorter_finish(ends, error))
        return false;
    bool more = sorter_next(ends, &end, &cpus);
    trace_rewind(trace);
    for (const struct trace_task *task; (task = trace_next(trace));) {
        for (; more && end <= task->submit; more = sorter_next(ends, &end, &cpus))
            busy -= varint_take(&cpus.data);
        busy += task->duration ? task->cpus : 0;
        stats->peak_slots = MAX(stats->peak_slots, busy);
    }
    return sorter_check(ends, error);
}

bool trace_stats_compute(struct trace_stats *stats, struct trace *trace,
                         progress_reporter *progress, struct error *error)
{
    struct sorter *sorters[SORTER_COUNT];
    for (size_t i = 0; i < SORTER_COUNT; i++)
        sorters[i] = sorter_create(BATCH);
    gather(stats, trace, sorters, progress);
    if (progress)
        progress("sorting", 0, 0);
    bool done = count_keys(sorters[JOBS], NULL, &stats->jobs, error) &&
                count_keys(sorters[USERS], NULL, &stats->users, error) &&
                count_keys(sorters[OBJECTS], sorters[POPULARITY], &stats->objects, error) &&
                count_top(stats, sorters[POPULARITY], error) &&
                find_peak(stats, trace, sorters[ENDS], error) && trace_check(trace, error);
    for (size_t i = 0; i < SORTER_COUNT; i++)
        sorter_destroy(sorters[i]);
    return done;
}
