#include "trace/store.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/intern.h"
#include "base/mem.h"
#include "io/escape.h"
#include "trace/dependencies.h"

enum { EXAMPLE_MAX = 40 };

struct trace_store {
    struct trace trace;
    struct sorter *rows;
    struct dependencies *dependencies; /* or NULL */
    int64_t time_zero;

    /* These describe the rows that were added. */
    int64_t earliest, latest;
    int64_t shortest; /* duration above 0 */
    bool has_zero;
    bool has_after;
    struct buf last_job; /* while `tasks_are_jobs` holds */

    struct buf scratch;
    struct row row;
    struct trace_task task;
};

static uint32_t whole_cpus(const struct row *row)
{
    return row->cpus > 1 ? (uint32_t)ceil(row->cpus) : 1;
}

static void restart(struct trace *trace)
{
    struct trace_store *store = (struct trace_store *)trace;
    sorter_rewind(store->rows);
    store->row.repeats = 0;
    store->scratch.size = 0;
}

static const struct trace_task *next(struct trace *trace)
{
    struct trace_store *store = (struct trace_store *)trace;
    struct row *row = &store->row;
    struct trace_task *task = &store->task;
    if (row->repeats) {
        row->repeats--;
        return task;
    }
    if (!row_next_sorted(store->rows, row))
        return NULL;
    row->submit -= store->time_zero;
    task->submit = row->submit;
    task->duration = row->duration;
    task->job = row_hash(row->job);
    task->user = row->user.size ? row_hash(row->user) : 0;
    task->object = row->object.size ? row_hash(row->object) : 0;
    task->input_bytes = row->input_bytes;
    task->memory = row->memory;
    task->gpus = row->gpus;
    task->cpus = whole_cpus(row);
    task->priority = row->priority;
    task->requested = row->batch.requested;
    task->recorded_wait = row->batch.wait;
    task->has_recorded_wait = row->batch.has_wait;
    task->nodes = row->batch.nodes;
    task->is_exclusive = row->batch.is_exclusive;
    task->partition = row->batch.partition.size ? row_hash(row->batch.partition) : 0;
    task->prefer_count = (uint32_t)(row->prefer.size / sizeof *task->prefer);
    if (task->prefer_count) /* copied, since a record is not aligned */
        task->prefer = memcpy(buf_reserve(&store->scratch, row->prefer.size), row->prefer.data,
                              row->prefer.size);
    if (store->dependencies)
        dependencies_apply(store->dependencies, row, task);
    return task;
}

static const struct row *current_row(struct trace *trace)
{
    return &((struct trace_store *)trace)->row;
}

static bool check(const struct trace *trace, struct error *error)
{
    return sorter_check(((const struct trace_store *)trace)->rows, error);
}

static void destroy(struct trace *trace)
{
    struct trace_store *store = (struct trace_store *)trace;
    sorter_destroy(store->rows);
    dependencies_destroy(store->dependencies);
    buf_free(&store->last_job);
    buf_free(&store->scratch);
    free(store);
}

struct trace_store *trace_store_create(void)
{
    static const struct trace_ops ops = {destroy, restart, next, current_row, check};
    struct trace_store *store = mem_new(struct trace_store);
    store->trace.ops = &ops;
    store->trace.shape.tasks_are_jobs = true;
    store->rows = sorter_create(SORTER_BATCH);
    store->earliest = store->shortest = INT64_MAX;
    store->latest = INT64_MIN;
    return store;
}

void trace_store_destroy(struct trace_store *store)
{
    trace_close(&store->trace);
}

/* Returns whether the row is one task of one cpu, in a job that no earlier row has. Names are known
 * to differ only if they rise, first by length, as "job9" and "job10" do. */
static bool is_new_small_job(struct trace_store *store, const struct row *row)
{
    struct buf *last = &store->last_job;
    bool rises = row->job.size == last->size
                     ? last->size && memcmp(row->job.data, last->data, last->size) > 0
                     : row->job.size > last->size;
    last->size = 0;
    buf_add(last, row->job);
    return rises && !row->repeats && whole_cpus(row) == 1;
}

void trace_store_add(struct trace_store *store, const struct row *row)
{
    struct trace_shape *shape = &store->trace.shape;
    shape->tasks += row->repeats + 1;
    shape->tasks_are_jobs = shape->tasks_are_jobs && is_new_small_job(store, row);
    shape->cpus_max = MAX(shape->cpus_max, whole_cpus(row));
    shape->gpus_max = MAX(shape->gpus_max, row->gpus);
    shape->memory_max = MAX(shape->memory_max, row->memory);
    shape->is_within_nodes |= row->is_within_node;
    shape->has_use |= row->use.has_cpu_time || row->use.memory > 0;
    shape->has_objects |= row->object.size > 0;
    shape->has_exclusive |= row->batch.is_exclusive;
    shape->nodes_max = MAX(shape->nodes_max, row->batch.nodes);
    shape->tasks_with_requested += row->batch.requested ? row->repeats + 1 : 0;
    shape->tasks_with_recorded_wait += row->batch.has_wait ? row->repeats + 1 : 0;
    for (size_t at = 0; at < row->prefer.size; at += sizeof(uint32_t)) {
        uint32_t node = 0;
        memcpy(&node, row->prefer.data + at, sizeof node);
        shape->nodes_named = MAX(shape->nodes_named, node + 1);
    }
    store->earliest = MIN(store->earliest, row->submit);
    store->latest = MAX(store->latest, row->submit);
    store->shortest = MIN(store->shortest, row->duration ?: INT64_MAX);
    store->has_zero |= !row->duration;
    store->has_after |= row->after.size > 0;
    row_encode(row, &store->scratch);
    sorter_add(store->rows, row->submit, (struct span){store->scratch.data, store->scratch.size});
}

/* Sorts the rows, and resolves their dependencies. */
static bool sort_and_resolve(struct trace_store *store, struct trace_origin *origin,
                             struct error *error)
{
    if (!sorter_finish(store->rows, error))
        return false;
    if (store->has_after)
        store->dependencies = dependencies_create(store->rows, &origin->unmatched);
    if (store->dependencies && !dependencies_describe(store->dependencies, &store->trace.shape))
        return error_input(error, "%s: a name in `after` stands for over %" PRIu32 " tasks",
                           origin->name, UINT32_MAX);
    return sorter_check(store->rows, error);
}

/* Replaces the store with one that lacks the jobs with cycles. */
static bool drop_cyclic_jobs(struct trace_store **store, struct trace_origin *origin,
                             const char *cycle, struct error *error)
{
    struct trace_store *old = *store;
    struct row row;
    *store = trace_store_create();
    for (sorter_rewind(old->rows); row_next_sorted(old->rows, &row);) {
        if (!dependencies_job_is_cyclic(old->dependencies, row.job)) {
            trace_store_add(*store, &row);
            continue;
        }
        struct skip_counts_entry *entry =
            skip_counts_add(&origin->left_out, "the job has a dependency cycle", row.line, 1);
        entry->example = entry->example ?: mem_strdup(cycle);
    }
    bool copied = sorter_check(old->rows, error);
    trace_store_destroy(old);
    skip_counts_free(&origin->unmatched);
    return copied && sort_and_resolve(*store, origin, error);
}

/* Counts the rows that repeat another, and adds the rest to `copy` unless that is NULL. Equal rows
 * are submitted at one instant, so only the rows of one instant are held. */
static uint64_t find_repeats(struct trace_store *store, struct trace_store *copy, char **example)
{
    AUTO(intern_free) struct intern seen = {0};
    AUTO(buf_free) struct buf first = {0};
    uint64_t count = 0;
    int64_t instant = 0;
    struct row row;
    sorter_rewind(store->rows);
    for (struct span record; sorter_next(store->rows, &row.submit, &record); instant = row.submit) {
        uint32_t known = 0;
        bool is_new = !first.size || row.submit != instant;
        if (is_new) {
            intern_free(&seen);
            seen = (struct intern){0};
            first.size = 0;
            buf_add(&first, record);
        } else if (!span_equal(record, buf_span(&first))) {
            known = seen.count;
            is_new = intern_add(&seen, record) == known;
        }
        count += !is_new;
        if (!copy)
            continue;
        row_decode(record, &row);
        if (is_new)
            trace_store_add(copy, &row);
        else if (!*example)
            *example = escape_to_name((struct span){row.job.data, MIN(row.job.size, EXAMPLE_MAX)});
    }
    return count;
}

/* Logs of periods that follow each other both list a job that spans the two. */
static bool drop_repeats(struct trace_store **store, struct trace_origin *origin,
                         struct error *error)
{
    struct trace_store *old = *store;
    uint64_t count = find_repeats(old, NULL, NULL);
    if (!count)
        return sorter_check(old->rows, error);
    *store = trace_store_create();
    find_repeats(old, *store,
                 &skip_counts_add(&origin->left_out, "the job is listed twice", 0, count)->example);
    bool copied = sorter_check(old->rows, error);
    trace_store_destroy(old);
    return copied && sort_and_resolve(*store, origin, error);
}

static bool check_cycles(struct trace_store **store, struct trace_origin *origin, bool may_drop,
                         struct error *error)
{
    AUTO(buf_free) struct buf cycle = {0};
    uint64_t line =
        (*store)->dependencies ? dependencies_name_cycle((*store)->dependencies, &cycle) : 0;
    if (cycle.size && may_drop)
        return drop_cyclic_jobs(store, origin, buf_text(&cycle), error);
    return !cycle.size ||
           error_input(error, "%s:%" PRIu64 ": a dependency cycle: %s; remove one `after`",
                       origin->name, line, buf_text(&cycle));
}

static bool finish_times(struct trace_store *store, const char *name, bool starts_at_zero,
                         struct error *error)
{
    if (!store->trace.shape.tasks)
        return true;
    store->time_zero = starts_at_zero ? store->earliest : 0;
    if (store->has_zero && store->shortest < INT64_MAX)
        store->trace.shape.zero_stand_in = store->shortest;
    return store->latest - store->time_zero <= TRACE_TIME_MAX ||
           error_input(error, "%s: the trace spans over 126 years; check its times", name);
}

struct trace *trace_store_finish(struct trace_store *store, struct trace_origin *origin,
                                 struct trace_store_rules rules, struct error *error)
{
    bool done = sort_and_resolve(store, origin, error) &&
                (!rules.drops_repeats || drop_repeats(&store, origin, error)) &&
                check_cycles(&store, origin, rules.drops_cycles, error) &&
                finish_times(store, origin->name, rules.starts_at_zero, error);
    store->trace.origin = *origin;
    store->trace.origin.starts_at_zero = rules.starts_at_zero;
    struct trace_shape *shape = &store->trace.shape;
    shape->is_batch = rules.is_batch;
    shape->is_batch_log =
        rules.is_batch_log || shape->tasks_with_requested || shape->tasks_with_recorded_wait;
    shape->machine = rules.machine;
    *origin = (struct trace_origin){0};
    if (!done) {
        trace_store_destroy(store);
        return NULL;
    }
    restart(&store->trace);
    return &store->trace;
}
