#include "sim/metrics.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"

enum step { STEP_DEPEND, STEP_SUBMIT, STEP_QUEUE, STEP_FETCH, STEP_COUNT };

/* A slowdown is kept as the millionths that it has above 1. */
#define MILLIONTHS 1e6

static const double cdf_percents[] = {0,  1,  2,  5,  10, 15, 20,   25,   30,    35,
                                      40, 45, 50, 55, 60, 65, 70,   75,   80,    85,
                                      90, 93, 95, 97, 98, 99, 99.5, 99.9, 99.99, 100};

struct delays {
    double wait;
    double storage;
};

/* The tasks in order of submission, in 8 to 16 parts of one length. */
enum { PARTS = 16 };

struct part {
    double tasks;
    double wait;
    double ready_wait; /* without the wait for other tasks */
};

struct metrics {
    int64_t origin;
    int64_t floor;
    struct metrics_totals totals;
    struct part parts[PARTS];
    unsigned part_bits; /* of that length */
    uint64_t distances[DISTANCE_NO_DATA + 1];
    struct histogram wait;
    struct histogram response;
    struct histogram slowdown;
    struct histogram steps[STEP_COUNT];
    struct delays by_slowdown[HISTOGRAM_BUCKETS]; /* sums */
};

struct metrics *metrics_create(int64_t origin, int64_t floor)
{
    struct metrics *metrics = mem_new(struct metrics);
    metrics->origin = origin;
    metrics->floor = floor;
    return metrics;
}

void metrics_destroy(struct metrics *metrics)
{
    free(metrics);
}

int64_t metrics_floor_for(const struct trace_shape *shape)
{
    return MAX(shape->zero_stand_in, MICROSECOND);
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
    for (; task->number >> metrics->part_bits >= PARTS; metrics->part_bits++) {
        struct part merged[PARTS] = {0};
        for (size_t i = 0; i < PARTS; i++) {
            merged[i / 2].tasks += metrics->parts[i].tasks;
            merged[i / 2].wait += metrics->parts[i].wait;
            merged[i / 2].ready_wait += metrics->parts[i].ready_wait;
        }
        memcpy(metrics->parts, merged, sizeof merged);
    }
    struct part *part = &metrics->parts[task->number >> metrics->part_bits];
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
    histogram_add(&metrics->steps[STEP_DEPEND], (uint64_t)(task->ready - task->submit));
    histogram_add(&metrics->steps[STEP_SUBMIT], (uint64_t)(task->queued - task->ready));
    histogram_add(&metrics->steps[STEP_QUEUE], (uint64_t)(task->taken - task->queued));
    histogram_add(&metrics->steps[STEP_FETCH], (uint64_t)(task->start - task->taken));
    struct delays *delays = &metrics->by_slowdown[histogram_add(&metrics->slowdown, slowdown)];
    delays->wait += (double)wait;
    delays->storage += (double)task->storage;
}

const struct metrics_totals *metrics_totals(const struct metrics *metrics)
{
    return &metrics->totals;
}

/* By the rule in trace-results(5). A last part that is mostly empty has no say. */
static bool is_overloaded(const struct metrics *metrics, double slots)
{
    const struct metrics_totals *totals = &metrics->totals;
    const struct part *parts = metrics->parts;
    if (totals->tasks < 100 || totals->last_submit == 0)
        return false;
    size_t last = PARTS - 1;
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

/* Each figure is `base`, plus the histogram's over `unit`. */
static json_t *distribution(const struct histogram *histogram, double base, double unit)
{
    json_t *cdf = json_array();
    for (size_t i = 0; i < ARRAY_LENGTH(cdf_percents); i++)
        json_array_append_new(
            cdf, json_real(base + (double)histogram_percentile(histogram, cdf_percents[i]) / unit));
    return json_pack("{sf sf sf sf sf so}", "mean", base + histogram_mean(histogram) / unit, "p50",
                     base + (double)histogram_percentile(histogram, 50) / unit, "p90",
                     base + (double)histogram_percentile(histogram, 90) / unit, "p99",
                     base + (double)histogram_percentile(histogram, 99) / unit, "max",
                     base + (double)histogram->max / unit, "cdf", cdf);
}

json_t *metrics_distribution(const struct histogram *histogram)
{
    return distribution(histogram, 0, SECOND);
}

/* The mean delays of the tasks whose slowdown ranks between two shares of all. */
static json_t *band(const struct metrics *metrics, double from, double to)
{
    double tasks = (double)metrics->totals.tasks;
    double below = 0;
    struct delays sums = {0};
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
    return json_pack("{sf sf}", "wait_s", sums.wait / unit, "storage_s", sums.storage / unit);
}

static json_t *locality(const struct metrics *metrics)
{
    const uint64_t *counts = metrics->distances;
    double all = fmax(1, (double)(metrics->totals.tasks - counts[DISTANCE_NO_DATA]));
    return json_pack("{sf sf sf}", "node", (double)counts[DISTANCE_NODE] / all, "rack",
                     (double)counts[DISTANCE_RACK] / all, "remote",
                     (double)counts[DISTANCE_REMOTE] / all);
}

static json_t *ratio(double above, double below)
{
    return below > 0 ? json_real(above / below) : json_null();
}

static void write_rates(const struct metrics_totals *totals, double slots, json_t *result)
{
    double tasks = (double)totals->tasks;
    double makespan = (double)MAX(totals->last_end, 1);
    json_object_update_new(
        result, json_pack("{sI sf sf so so so}", "tasks", (json_int_t)totals->tasks, "makespan_s",
                          clock_seconds(totals->last_end), "tasks_per_s",
                          totals->last_end ? tasks * SECOND / makespan : 0, "utilization",
                          ratio(totals->busy, slots * makespan), "arrivals_per_s",
                          ratio(tasks, clock_seconds(totals->last_submit)), "offered_load",
                          ratio(totals->work, slots * (double)totals->last_submit)));
}

void metrics_write(const struct metrics *metrics, double slots, bool held_back, json_t *result)
{
    static const char *const step_names[] = {"depend", "submit", "queue", "fetch"};
    json_t *steps = json_object();
    for (enum step step = 0; step < STEP_COUNT; step++)
        json_object_set_new(steps, step_names[step], metrics_distribution(&metrics->steps[step]));
    json_t *quartiles = json_pack("{so so so so so}", "q1", band(metrics, 0, 0.25), "q2",
                                  band(metrics, 0.25, 0.5), "q3", band(metrics, 0.5, 0.75), "q4",
                                  band(metrics, 0.75, 1), "tail", band(metrics, 0.99, 1));
    json_t *percents = json_array();
    for (size_t i = 0; i < ARRAY_LENGTH(cdf_percents); i++)
        json_array_append_new(percents, json_real(cdf_percents[i]));
    write_rates(&metrics->totals, slots, result);
    json_object_update_new(
        result,
        json_pack("{sb sb so so so sf so so so so}", "overloaded", is_overloaded(metrics, slots),
                  "held_back", held_back, "wait_s", metrics_distribution(&metrics->wait),
                  "response_s", metrics_distribution(&metrics->response), "slowdown",
                  distribution(&metrics->slowdown, 1, MILLIONTHS), "slowdown_floor_s",
                  clock_seconds(metrics->floor), "steps_s", steps, "quartiles", quartiles,
                  "locality", locality(metrics), "cdf_percent", percents));
}
