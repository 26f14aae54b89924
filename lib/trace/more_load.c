#include "trace/more_load.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "trace/store.h"

enum { SHARE_MAX = 10 };

/* A class holds the tasks whose work, in nanoseconds of a cpu, has the same number of bits. */
enum { CLASSES = 96 };

enum { ORIGINAL, COPIES, PARTS };

static const int64_t day = 86400 * SECOND;

/* Merges the two parts by time of submission. */
struct merged {
    struct trace trace;
    struct trace *parts[PARTS];
    const struct trace_task *heads[PARTS]; /* the next task of each, or NULL */
    size_t current;                        /* the part of the last task, or PARTS at the start */
};

static void restart(struct trace *trace)
{
    struct merged *merged = (struct merged *)trace;
    for (size_t i = 0; i < PARTS; i++)
        trace_rewind(merged->parts[i]);
    merged->current = PARTS;
}

static const struct trace_task *next(struct trace *trace)
{
    struct merged *merged = (struct merged *)trace;
    const struct trace_task **heads = merged->heads;
    for (size_t i = 0; i < PARTS; i++)
        if (merged->current == PARTS || (merged->current == i && heads[i]))
            heads[i] = trace_next(merged->parts[i]);
    bool is_copy =
        !heads[ORIGINAL] || (heads[COPIES] && heads[COPIES]->submit < heads[ORIGINAL]->submit);
    merged->current = is_copy ? COPIES : ORIGINAL;
    return heads[merged->current];
}

static const struct row *current_row(struct trace *trace)
{
    struct merged *merged = (struct merged *)trace;
    return trace_row(merged->parts[merged->current]);
}

static bool check(const struct trace *trace, struct error *error)
{
    const struct merged *merged = (const struct merged *)trace;
    return trace_check(merged->parts[ORIGINAL], error) && trace_check(merged->parts[COPIES], error);
}

static void destroy(struct trace *trace)
{
    struct merged *merged = (struct merged *)trace;
    for (size_t i = 0; i < PARTS; i++)
        trace_close(merged->parts[i]);
    free(merged);
}

static const struct trace_ops merged_ops = {destroy, restart, next, current_row, check};

static struct trace *merge(struct trace *original, struct trace *copies)
{
    struct merged *merged = mem_new(struct merged);
    *merged = (struct merged){
        .trace = {.ops = &merged_ops, .origin = original->origin, .shape = original->shape},
        .parts = {original, copies}};
    original->origin = (struct trace_origin){.name = mem_strdup(merged->trace.origin.name),
                                             .format = merged->trace.origin.format};
    merged->trace.shape.tasks += copies->shape.tasks;
    merged->trace.shape.tasks_with_requested += copies->shape.tasks_with_requested;
    merged->trace.shape.tasks_are_jobs = false;
    restart(&merged->trace);
    return &merged->trace;
}

struct trace *more_load_original(struct trace *trace)
{
    return trace->ops == &merged_ops ? ((struct merged *)trace)->parts[ORIGINAL] : trace;
}

/* Returns when the copy of a task is submitted. `draw` picks how far it moves, which is by whole
 * weeks or days if the trace has two of them. Past the last of those it wraps to the first. */
static int64_t moved(int64_t submit, const struct trace_extent *extent, uint64_t draw)
{
    int64_t span = extent->last_submit - extent->first_submit;
    int64_t period = span >= 14 * day ? 7 * day : span >= 2 * day ? day : 1;
    int64_t offset = submit - extent->first_submit;
    /* The trace holds this time of the week, or of the day, so many times. */
    uint64_t count = (uint64_t)((span - offset % period) / period) + 1;
    if (count == 1)
        return submit;
    /* All of a draw's tasks move alike, though the count is one less for some times. */
    uint64_t steps = 1 + draw % (uint64_t)MAX(span / period - 1, 1);
    return extent->first_submit + offset % period +
           period * (int64_t)(((uint64_t)(offset / period) + steps) % count);
}

/* Goes through each class in order, and copies a task whenever at least half of its work is due.
 * So the copies have the trace's mix of sizes, and their work is close to the share, where a random
 * sample's would depend on a few large tasks. */
static void copy_tasks(struct trace *trace, double share, uint64_t seed, struct trace_store *store)
{
    const struct trace_extent *extent = trace_extent(trace);
    double due[CLASSES] = {0};
    AUTO(buf_free) struct buf job = {0};
    trace_rewind(trace);
    for (const struct trace_task *task; (task = trace_next(trace));) {
        double work = fmax(1, (double)task->duration * task->cpus);
        double *left = &due[ilogb(work)];
        *left += share * work;
        for (unsigned number = 1; *left >= work / 2; number++) {
            struct row row = *trace_row(trace);
            job.size = 0;
            buf_printf(&job, "%.*s+%u", (int)row.job.size, row.job.data, number);
            row.job = buf_span(&job);
            row.submit =
                moved(task->submit, extent, random_mix(random_mix(seed) + task->user + number));
            row.repeats = 0;
            row.batch.has_wait = false;
            row.batch.wait = 0;
            trace_store_add(store, &row);
            *left -= work;
        }
    }
}

static struct trace *make_copies(struct trace *trace, double share, uint64_t seed,
                                 struct error *error)
{
    const char *name = trace->origin.name;
    if (trace->shape.dependency_count) {
        error_input(error, "%s: --more-load cannot copy tasks that wait for others; use --load",
                    name);
        return NULL;
    }
    struct trace_store *store = trace_store_create();
    copy_tasks(trace, share, seed, store);
    struct trace *copies =
        trace_store_finish(store, &(struct trace_origin){.name = mem_strdup(name)},
                           (struct trace_store_rules){0}, error);
    if (copies && trace_check(trace, error) &&
        (copies->shape.tasks ||
         error_input(error, "%s: it has too few tasks to add %g%% to their work; raise --more-load",
                     name, 100 * share)))
        return copies;
    trace_close(copies);
    return NULL;
}

struct trace *more_load_add(struct trace *trace, double share, uint64_t seed, struct error *error)
{
    if (share == 0 || !trace->shape.tasks)
        return trace;
    struct trace *copies = make_copies(trace, share, seed, error);
    if (copies)
        return merge(trace, copies);
    trace_close(trace);
    return NULL;
}

bool more_load_set_share(void *target, const char *value, struct error *error)
{
    return number_parse_real(value, target, error) &&
           (*(double *)target <= SHARE_MAX ||
            error_input(error, "'%s' is over %d%%; write a share as in 0.2 or 20%%", value,
                        100 * SHARE_MAX));
}
