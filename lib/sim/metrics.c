#include "sim/metrics.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"

/* The histogram holds slowdown - 1, in millionths. */
#define MILLIONTHS 1e6

struct metrics *metrics_create(int64_t origin, int64_t floor, const struct trace_shape *shape)
{
    struct metrics *metrics = mem_new(struct metrics);
    metrics->origin = origin;
    metrics->floor = floor ?: MAX(shape->zero_stand_in, MICROSECOND);
    metrics->is_batch = shape->is_batch;
    return metrics;
}

static void add_to_totals(struct metrics *metrics, const struct task *task)
{
    struct metrics_totals *totals = &metrics->totals;
    totals->tasks++;
    totals->last_submit = MAX(totals->last_submit, task->submit - metrics->origin);
    totals->last_end = MAX(totals->last_end, task_end(task) - metrics->origin);
    totals->ideal_end = MAX(totals->ideal_end, task->submit + task->duration - metrics->origin);
    totals->work += (double)task->duration * task->cpus;
    totals->busy += (double)(task->duration + task->storage) * task->cpus;
}

static void add_to_parts(struct metrics *metrics, const struct task *task)
{
    for (; task->number >> metrics->part_bits >= METRICS_PARTS; metrics->part_bits++) {
        struct metrics_part merged[METRICS_PARTS] = {0};
        for (size_t i = 0; i < METRICS_PARTS; i++) {
            merged[i / 2].tasks += metrics->parts[i].tasks;
            merged[i / 2].wait += metrics->parts[i].wait;
            merged[i / 2].ready_wait += metrics->parts[i].ready_wait;
        }
        memcpy(metrics->parts, merged, sizeof merged);
    }
    struct metrics_part *part = &metrics->parts[task->number >> metrics->part_bits];
    part->tasks++;
    part->wait += (double)(task->start - task->submit);
    part->ready_wait += (double)(task->start - task->ready);
}

void metrics_add(struct metrics *metrics, const struct task *task)
{
    int64_t wait = task->start - task->submit;
    double above =
        MILLIONTHS * (double)(wait + task->storage) / (double)MAX(task->duration, metrics->floor);
    uint64_t slowdown = (uint64_t)(int64_t)MIN(above + 0.5, 9e18);
    add_to_totals(metrics, task);
    add_to_parts(metrics, task);
    metrics->distances[task->distance]++;
    histogram_add(&metrics->wait, (uint64_t)wait);
    histogram_add(&metrics->response, (uint64_t)(task_end(task) - task->submit));
    histogram_add(&metrics->steps[RESULT_DEPEND], (uint64_t)(task->ready - task->submit));
    histogram_add(&metrics->steps[RESULT_SUBMIT], (uint64_t)(task->queued - task->ready));
    histogram_add(&metrics->steps[RESULT_QUEUE], (uint64_t)(task->taken - task->queued));
    histogram_add(&metrics->steps[RESULT_FETCH], (uint64_t)(task->start - task->taken));
    struct metrics_delays *delays =
        &metrics->by_slowdown[histogram_add(&metrics->slowdown, slowdown)];
    delays->wait += (double)wait;
    delays->storage += (double)task->storage;
}

/* Applies the rule of trace-formats(5). A last part that is mostly empty is ignored. */
static bool is_overloaded(const struct metrics *metrics, double slots)
{
    const struct metrics_totals *totals = &metrics->totals;
    const struct metrics_part *parts = metrics->parts;
    if (totals->tasks < 100 || totals->last_submit == 0 || metrics->is_batch)
        return false;
    size_t last = METRICS_PARTS - 1;
    while (last && parts[last].tasks <= parts[0].tasks / 2)
        last--;
    bool rising = true;
    for (size_t i = 2; i <= last; i++)
        rising &=
            parts[i].ready_wait * parts[i - 2].tasks > parts[i - 2].ready_wait * parts[i].tasks;
    bool too_much = slots > 0 && totals->busy > slots * (double)totals->last_submit;
    double rise = parts[last].wait / parts[last].tasks - parts[0].wait / parts[0].tasks;
    return (rising || too_much) && rise > (double)totals->last_submit / 100;
}

/* Each figure is `base` plus the histogram's value divided by `unit`. */
static struct result_distribution distribution(const struct histogram *histogram, double base,
                                               double unit)
{
    struct result_distribution all = {
        .mean = base + histogram_mean(histogram) / unit,
        .p50 = base + (double)histogram_percentile(histogram, 50) / unit,
        .p90 = base + (double)histogram_percentile(histogram, 90) / unit,
        .p99 = base + (double)histogram_percentile(histogram, 99) / unit,
        .max = base + (double)histogram->max / unit};
    for (size_t i = 0; i < RESULT_CDF_POINTS; i++)
        all.cdf[i] = base + (double)histogram_percentile(histogram, result_cdf_percents[i]) / unit;
    return all;
}

struct result_distribution metrics_distribution(const struct histogram *histogram)
{
    return distribution(histogram, 0, SECOND);
}

/* Returns the mean delays of the tasks whose slowdown lies between two quantiles. */
static struct result_delays mean_delays(const struct metrics *metrics, double from, double to)
{
    double tasks = (double)metrics->totals.tasks;
    double below = 0;
    struct metrics_delays sums = {0};
    for (size_t i = 0; below < to * tasks; i++) {
        double count = (double)metrics->slowdown.buckets[i].count;
        double inside = fmin(below + count, to * tasks) - fmax(below, from * tasks);
        if (inside > 0) {
            sums.wait += metrics->by_slowdown[i].wait * inside / count;
            sums.storage += metrics->by_slowdown[i].storage * inside / count;
        }
        below += count;
    }
    double unit = fmax(tasks, 1) * (to - from) * SECOND;
    return (struct result_delays){sums.wait / unit, sums.storage / unit};
}

static double ratio(double above, double below)
{
    return below > 0 ? above / below : NAN;
}

void metrics_report(const struct metrics *metrics, double slots, struct result *result)
{
    struct result_figures *figures = &result->figures;
    const struct metrics_totals *totals = &metrics->totals;
    double makespan = (double)MAX(totals->last_end, 1);
    figures->tasks = (double)totals->tasks;
    figures->makespan_s = clock_seconds(totals->last_end);
    figures->tasks_per_s = totals->last_end ? figures->tasks * SECOND / makespan : 0;
    figures->utilization = ratio(totals->busy, slots * makespan);
    int64_t span = metrics->is_batch ? 0 : totals->last_submit;
    figures->arrivals_per_s = ratio(figures->tasks, clock_seconds(span));
    figures->offered_load = ratio(totals->work, slots * (double)span);
    result->overloaded = is_overloaded(metrics, slots);
    figures->wait_s = metrics_distribution(&metrics->wait);
    figures->response_s = metrics_distribution(&metrics->response);
    figures->slowdown = distribution(&metrics->slowdown, 1, MILLIONTHS);
    figures->slowdown_floor_s = clock_seconds(metrics->floor);
    for (enum result_step step = 0; step < RESULT_STEPS; step++)
        figures->steps_s[step] = metrics_distribution(&metrics->steps[step]);
    for (enum result_band quartile = RESULT_Q1; quartile <= RESULT_Q4; quartile++)
        figures->quartiles[quartile] = mean_delays(metrics, 0.25 * quartile, 0.25 * (quartile + 1));
    figures->quartiles[RESULT_TAIL] = mean_delays(metrics, 0.99, 1);

    const uint64_t *counts = metrics->distances;
    double with_data = fmax(1, (double)(metrics->totals.tasks - counts[DISTANCE_NO_DATA]));
    figures->locality.node = (double)counts[DISTANCE_NODE] / with_data;
    figures->locality.rack = (double)counts[DISTANCE_RACK] / with_data;
    figures->locality.remote = (double)counts[DISTANCE_REMOTE] / with_data;
}

struct result_phase metrics_phase(const struct metrics *metrics, double slots, int64_t time)
{
    return (struct result_phase){
        (double)metrics->totals.tasks, metrics->totals.busy / (slots * (double)MAX(time, 1)),
        metrics_distribution(&metrics->wait), distribution(&metrics->slowdown, 1, MILLIONTHS)};
}
