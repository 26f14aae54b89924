#include "trace/downsample.h"

#include "base/histogram.h"
#include "base/mem.h"
#include "base/words.h"
#include "trace/kind.h"
#include "trace/stored.h"

/* Goes through the tasks that are kept. */
struct sieve {
    struct trace *trace;
    const struct downsample *cut;
    bool keeps_jobs_whole;
    uint64_t giant; /* a job that is sampled by task all the same, or 0 */
    uint64_t salt;
    struct random random;
    uint64_t kept;
};

/* The job with over half of the tasks, or 0. Whether it came whole or not at all would decide the
 * sample's size. Boyer and Moore's vote finds the only candidate. */
static uint64_t find_giant(struct trace *trace)
{
    const struct trace_task *task = NULL;
    uint64_t job = 0;
    uint64_t lead = 0;
    for (trace_rewind(trace); (task = trace_next(trace));) {
        job = lead ? job : task->job;
        lead = task->job == job ? lead + 1 : lead - 1;
    }
    uint64_t count = 0;
    for (trace_rewind(trace); (task = trace_next(trace));)
        count += task->job == job;
    return count > trace_shape(trace)->tasks / 2 ? job : 0;
}

static void sieve_rewind(struct sieve *sieve)
{
    trace_rewind(sieve->trace);
    sieve->random.state = sieve->salt;
    sieve->kept = 0;
}

static bool is_sampled(struct sieve *sieve, const struct trace_task *task)
{
    struct random of_job = {sieve->salt ^ task->job};
    bool by_job = sieve->keeps_jobs_whole && task->job != sieve->giant;
    return random_unit(by_job ? &of_job : &sieve->random) < sieve->cut->sample;
}

static const struct trace_task *sieve_next(struct sieve *sieve)
{
    if (sieve->cut->head && sieve->kept == sieve->cut->head)
        return NULL;
    const struct trace_task *task = trace_next(sieve->trace);
    while (task && sieve->cut->sample > 0 && !is_sampled(sieve, task))
        task = trace_next(sieve->trace);
    sieve->kept++;
    return task;
}

/* By gate: whether any of its tasks is kept. */
static bool *find_kept_gates(struct sieve *sieve)
{
    uint32_t count = trace_shape(sieve->trace)->dependency_count;
    bool *kept = mem_array(bool, (size_t)count + 1);
    sieve_rewind(sieve);
    for (const struct trace_task *task; count && (task = sieve_next(sieve));)
        for (size_t i = 0; i < TRACE_DEPENDENCIES_OF_TASK; i++)
            kept[task->counts_toward[i]] = true;
    return kept;
}

static bool find_speedup(struct sieve *sieve, long double *speedup, struct error *error)
{
    *speedup = sieve->cut->speedup > 0 ? sieve->cut->speedup : 1;
    if (!sieve->cut->median)
        return true;
    struct histogram *durations = mem_new(struct histogram);
    sieve_rewind(sieve);
    for (const struct trace_task *task; (task = sieve_next(sieve));)
        histogram_add(durations, (uint64_t)task->duration);
    uint64_t median = durations->total ? histogram_percentile(durations, 50) : 1;
    free(durations);
    *speedup = (long double)median / (long double)sieve->cut->median;
    return median || error_input(error,
                                 "%s: half of the durations are 0, so --median cannot be "
                                 "reached; use --speedup",
                                 trace_name(sieve->trace));
}

static bool divide(int64_t *time, long double speedup)
{
    long double quotient = (long double)*time / speedup + 0.5L;
    if (quotient > (long double)TRACE_TIME_MAX + 1)
        return false;
    *time = (int64_t)quotient;
    return true;
}

static struct span prune(struct buf *names, struct span after, const uint32_t *gates,
                         const bool *kept)
{
    names->size = 0;
    for (struct span name; words_next(&after, &name);)
        if (kept[*gates++])
            words_add(names, name);
    return buf_span(names);
}

static bool copy(struct sieve *sieve, long double speedup, struct stored *store,
                 struct error *error)
{
    bool *kept = find_kept_gates(sieve);
    struct buf names = {0};
    bool fits = true;
    sieve_rewind(sieve);
    for (const struct trace_task *task; fits && (task = sieve_next(sieve));) {
        struct row row = *trace_row(sieve->trace);
        row.repeats = 0;
        row.after = prune(&names, row.after, task->waits_for, kept);
        fits = divide(&row.submit, speedup) && divide(&row.duration, speedup);
        stored_add(store, &row);
    }
    buf_free(&names);
    free(kept);
    return fits ? trace_check(sieve->trace, error)
                : error_input(error, "%s: slowed down so much, a time is over 126 years",
                              trace_name(sieve->trace));
}

struct trace *downsample_trace(struct trace *trace, const struct downsample *cut,
                               struct error *error)
{
    if (cut->sample == 0 && !cut->head && cut->speedup == 0 && !cut->median)
        return trace;
    struct sieve sieve = {.trace = trace, .cut = cut, .salt = random_mix(~cut->seed)};
    sieve.keeps_jobs_whole = cut->sample > 0 && trace_shape(trace)->dependency_count;
    sieve.giant = sieve.keeps_jobs_whole ? find_giant(trace) : 0;
    struct stored *store = stored_create();
    struct trace *result = NULL;
    long double speedup = 1;
    if (find_speedup(&sieve, &speedup, error) && copy(&sieve, speedup, store, error)) {
        struct stored_rules rules = {.starts_at_zero = trace->origin.starts_at_zero};
        result = stored_finish(store, &trace->origin, rules, error);
    } else {
        stored_destroy(store);
    }
    trace_close(trace);
    return result;
}
