#include "trace/stats.h"

#include <sys/param.h>

#include "base/mem.h"
#include "base/varint.h"
#include "io/sorter.h"

enum { JOBS, USERS, OBJECTS, POPULARITY, ENDS, SORTER_COUNT };

/* These records are tiny, so a smaller batch holds as many. */
enum { BATCH = SORTER_BATCH / 2 };

static const struct span nothing = {"", 0};

static void count_task(struct stats *census, const struct trace_task *task)
{
    census->shortest =
        census->durations.total ? MIN(census->shortest, task->duration) : task->duration;
    histogram_add(&census->durations, (uint64_t)task->duration);
    census->accesses += task->object != 0;
    census->waiting += task->wait_count > 0;
    census->dependencies += task->wait_count;
    census->preferring += task->prefer_count > 0;
    census->cpus += task->cpus;
    census->input_bytes += (double)task->input_bytes;
}

static void gather(struct stats *census, struct trace *trace, struct sorter **sorters,
                   progress_reporter *progress)
{
    uint64_t job = 0;
    uint64_t user = 0;
    trace_rewind(trace);
    for (const struct trace_task *task; (task = trace_next(trace));) {
        if (progress && census->durations.total % TRACE_PROGRESS_STEP == 0)
            progress("counting", census->durations.total, trace_shape(trace)->tasks);
        count_task(census, task);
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

/* Adds to `popularity`, unless that is NULL, minus the number of times that each key occurs. */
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

static bool count_top(struct stats *census, struct sorter *popularity, struct error *error)
{
    int64_t key = 0;
    struct span record;
    if (!sorter_finish(popularity, error))
        return false;
    for (uint64_t i = 0;
         i < howmany(census->objects, 100) && sorter_next(popularity, &key, &record); i++)
        census->top_accesses += (uint64_t)-key;
    return sorter_check(popularity, error);
}

static bool find_peak(struct stats *census, struct trace *trace, struct sorter *ends,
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
        census->peak_slots = MAX(census->peak_slots, busy);
    }
    return sorter_check(ends, error);
}

struct stats *stats_compute(struct trace *trace, progress_reporter *progress, struct error *error)
{
    struct stats *census = mem_new(struct stats);
    struct sorter *sorters[SORTER_COUNT];
    for (size_t i = 0; i < SORTER_COUNT; i++)
        sorters[i] = sorter_create(BATCH);
    gather(census, trace, sorters, progress);
    if (progress)
        progress("sorting", 0, 0);
    bool done = count_keys(sorters[JOBS], NULL, &census->jobs, error) &&
                count_keys(sorters[USERS], NULL, &census->users, error) &&
                count_keys(sorters[OBJECTS], sorters[POPULARITY], &census->objects, error) &&
                count_top(census, sorters[POPULARITY], error) &&
                find_peak(census, trace, sorters[ENDS], error) && trace_check(trace, error);
    for (size_t i = 0; i < SORTER_COUNT; i++)
        sorter_destroy(sorters[i]);
    if (done)
        return census;
    free(census);
    return NULL;
}
