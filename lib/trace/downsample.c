#include "trace/downsample.h"

#include <math.h>

#include "base/histogram.h"
#include "base/mem.h"
#include "base/words.h"
#include "trace/store.h"

/* An iterator over the tasks that are kept. */
struct sampler {
    struct trace *trace;
    const struct downsample *downsample;
    bool keeps_jobs_whole;
    uint64_t majority_job; /* is sampled task by task even so; or 0 */
    uint64_t salt;
    struct random random;
    uint64_t kept;
};

/* Returns the job that has over half of the tasks, or 0. Keeping or dropping it whole would
 * decide the sample's size. Boyer and Moore's majority vote finds the only candidate. */
static uint64_t find_majority_job(struct trace *trace)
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
    return count > trace->shape.tasks / 2 ? job : 0;
}

static void sampler_rewind(struct sampler *sampler)
{
    trace_rewind(sampler->trace);
    sampler->random.state = sampler->salt;
    sampler->kept = 0;
}

static bool is_sampled(struct sampler *sampler, const struct trace_task *task)
{
    struct random of_job = {sampler->salt ^ task->job};
    bool by_job = sampler->keeps_jobs_whole && task->job != sampler->majority_job;
    return random_unit(by_job ? &of_job : &sampler->random) < sampler->downsample->sample;
}

static const struct trace_task *sampler_next(struct sampler *sampler)
{
    if (sampler->downsample->head && sampler->kept == sampler->downsample->head)
        return NULL;
    const struct trace_task *task = trace_next(sampler->trace);
    while (task && sampler->downsample->sample > 0 && !is_sampled(sampler, task))
        task = trace_next(sampler->trace);
    sampler->kept++;
    return task;
}

/* Returns an array that tells for each dependency counter whether any of its tasks is kept. */
static bool *find_kept_counters(struct sampler *sampler)
{
    uint32_t count = sampler->trace->shape.dependency_count;
    bool *kept = mem_array(bool, (size_t)count + 1);
    sampler_rewind(sampler);
    for (const struct trace_task *task; count && (task = sampler_next(sampler));)
        for (size_t i = 0; i < TRACE_DEPENDENCIES_OF_TASK; i++)
            kept[task->counts_toward[i]] = true;
    return kept;
}

static bool find_speedup(struct sampler *sampler, long double *speedup, struct error *error)
{
    *speedup = sampler->downsample->speedup > 0 ? sampler->downsample->speedup : 1;
    if (!sampler->downsample->median)
        return true;
    AUTO_FREE struct histogram *durations = mem_new(struct histogram);
    sampler_rewind(sampler);
    for (const struct trace_task *task; (task = sampler_next(sampler));)
        histogram_add(durations, (uint64_t)task->duration);
    uint64_t median = durations->total ? histogram_percentile(durations, 50) : 1;
    *speedup = (long double)median / (long double)sampler->downsample->median;
    return median || error_input(error,
                                 "%s: half of the durations are 0, so --median cannot be "
                                 "reached; use --speedup",
                                 sampler->trace->origin.name);
}

static bool divide(int64_t *time, long double speedup)
{
    long double quotient = (long double)*time / speedup + 0.5L;
    if (quotient > (long double)TRACE_TIME_MAX + 1)
        return false;
    *time = (int64_t)quotient;
    return true;
}

static struct span prune_after(struct buf *names, struct span after, const uint32_t *counters,
                               const bool *kept)
{
    names->size = 0;
    for (struct span name; words_next(&after, &name);)
        if (kept[*counters++])
            words_add(names, name);
    return buf_span(names);
}

/* A task that keeps N cpus busy is measured at a little over N at times, so a tenth of a cpu is not
 * rounded up. Memory is rounded up to four binary digits, as a person would ask for it. */
static void ask_for_use(struct row *row)
{
    if (row_used_cpus(row) >= 0)
        row->cpus = fmin(fmax(1, ceil(row_used_cpus(row) - 0.1)), ROW_COUNT_MAX);
    if (row->use.memory > 0) {
        double unit = exp2(logb(row->use.memory) - 3);
        row->memory = fmax(2, unit * ceil(row->use.memory / unit));
    }
}

static bool copy(struct sampler *sampler, long double speedup, struct trace_store *store,
                 struct error *error)
{
    AUTO_FREE bool *kept = find_kept_counters(sampler);
    AUTO(buf_free) struct buf names = {0};
    sampler_rewind(sampler);
    for (const struct trace_task *task; (task = sampler_next(sampler));) {
        struct row row = *trace_row(sampler->trace);
        row.repeats = 0;
        row.after = prune_after(&names, row.after, task->waits_for, kept);
        if (sampler->downsample->requests == DOWNSAMPLE_AS_USED)
            ask_for_use(&row);
        if (!divide(&row.submit, speedup) || !divide(&row.duration, speedup) ||
            !divide(&row.use.cpu_time, speedup) || !divide(&row.batch.requested, speedup) ||
            !divide(&row.batch.wait, speedup))
            return error_input(error, "%s: slowed down so much, a time is over 126 years",
                               sampler->trace->origin.name);
        trace_store_add(store, &row);
    }
    return trace_check(sampler->trace, error);
}

static bool check_use(const struct trace *trace, const struct downsample *downsample,
                      struct error *error)
{
    return downsample->requests == DOWNSAMPLE_AS_ASKED || trace->shape.has_use ||
           error_input(error,
                       "%s: --requests used needs `cpu_s` or `max_rss_bytes`, and no task has them",
                       trace->origin.name);
}

struct trace *downsample_trace(struct trace *trace, const struct downsample *downsample,
                               struct error *error)
{
    if (downsample->sample == 0 && !downsample->head && downsample->speedup == 0 &&
        !downsample->median && downsample->requests == DOWNSAMPLE_AS_ASKED)
        return trace;
    struct sampler sampler = {
        .trace = trace, .downsample = downsample, .salt = random_mix(~downsample->seed)};
    sampler.keeps_jobs_whole = downsample->sample > 0 && trace->shape.dependency_count;
    sampler.majority_job = sampler.keeps_jobs_whole ? find_majority_job(trace) : 0;
    struct trace_store *store = trace_store_create();
    struct trace *result = NULL;
    long double speedup = 1;
    if (check_use(trace, downsample, error) && find_speedup(&sampler, &speedup, error) &&
        copy(&sampler, speedup, store, error)) {
        struct trace_store_rules rules = {.starts_at_zero = trace->origin.starts_at_zero,
                                          .is_batch = trace->shape.is_batch,
                                          .is_batch_log = trace->shape.is_batch_log,
                                          .machine = trace->shape.machine};
        result = trace_store_finish(store, &trace->origin, rules, error);
    } else {
        trace_store_destroy(store);
    }
    trace_close(trace);
    return result;
}
