/* Submits function tasks through libfalcon, and prints what it measures, with times in
 * microseconds.
 *
 *   call_load rate FUNCTION ARGUMENT IN-FLIGHT SECONDS  tasks a second
 *   call_load single FUNCTION COUNT                     p50 and p99 to the result, p50 to start
 *   call_load open FUNCTION MICROSECONDS RATE SECONDS   share done in time, p50 and p99 delay
 *   call_load curves FUNCTION SLOTS TITLE               SVG of p99 delay against load
 *
 * $CALL_LOAD_OPTION is passed to falcon_open(). */

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/histogram.h"
#include "base/mem.h"
#include "base/random.h"
#include "cli/program.h"
#include "falcon/falcon.h"
#include "plot/curves.h"
#include "work.h"

/* Each duration is as likely. With none, they are exponential around `mean`. */
struct workload {
    const char *name;
    double mean;
    double durations[3];
    uint32_t count;
};

static const struct workload workloads[] = {
    {"fixed 100 µs", 100, {100}, 1},
    {"fixed 250 µs", 250, {250}, 1},
    {"fixed 500 µs", 500, {500}, 1},
    {"bimodal 100, 500", 300, {100, 500}, 2},
    {"trimodal 100, 250, 500", 850.0 / 3, {100, 250, 500}, 3},
    {"exponential 250 µs", 250, {0}, 0},
};

static struct falcon *job;
static struct histogram first;
static struct histogram second;

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        program_warn("%s", otherwise);
        exit(STATUS_NO);
    }
}

static const struct falcon_result *next(int64_t timeout_ns)
{
    const struct falcon_result *result = NULL;
    require(falcon_next(job, timeout_ns, &result) >= 0, falcon_error());
    require(!result || result->status == 0, "a task has failed");
    return result;
}

static double microseconds(const struct histogram *histogram, unsigned percent)
{
    return (double)histogram_percentile(histogram, percent) / MICROSECOND;
}

/* `answer` is what the result must hold, or NULL for any. */
static uint64_t checked_id(const struct falcon_result *result, const uint64_t *answer)
{
    require(!answer || (result->size == sizeof *answer &&
                        memcmp(result->data, answer, sizeof *answer) == 0),
            "a task has a wrong result");
    return result->id;
}

/* Every result is counted, and the time runs until the last. */
static void measure_rate(const char *function, const char *argument, uint64_t in_flight,
                         double seconds)
{
    uint64_t computed = work_run(argument);
    const uint64_t *answer = strcmp(function, "work") == 0 ? &computed : NULL;
    int64_t start = clock_now();
    size_t size = strlen(argument);
    uint64_t submitted = 0;
    uint64_t sum = 0;
    for (bool open = true; open; open = clock_seconds(clock_now() - start) < seconds) {
        for (int i = 0; i < 100; i++) {
            if (submitted >= in_flight)
                sum += checked_id(next(-1), answer);
            falcon_submit(job, ++submitted, function, argument, size);
        }
    }
    for (const struct falcon_result *result; (result = next(-1));)
        sum += checked_id(result, answer);
    require(sum == submitted * (submitted + 1) / 2, "a task was not reported once");
    printf("%.0f\n", (double)submitted / clock_seconds(clock_now() - start));
}

static void measure_singly(const char *function, long count)
{
    for (long i = -count / 10; i < count; i++) {
        int64_t start = clock_now();
        falcon_submit(job, 0, function, NULL, 0);
        int64_t wait_ns = next(-1)->wait_ns;
        if (i >= 0) {
            histogram_add(&first, (uint64_t)(clock_now() - start));
            histogram_add(&second, (uint64_t)wait_ns);
        }
    }
    printf("%.1f %.1f %.1f\n", microseconds(&first, 50), microseconds(&first, 99),
           microseconds(&second, 50));
}

static double exponential(struct random *random, double mean)
{
    return -mean * log((double)(random_next(random) >> 11 | 1) / (double)(UINT64_C(1) << 53));
}

/* Arrivals are Poisson. A task's id is how late it was submitted, which counts towards its delay.
 * Leaves the delays in `first`, and returns the rate of results as a share of that of arrivals,
 * both over the time after the first fifth. */
static double run_open_loop(const char *function, const struct workload *work, double rate,
                            double seconds)
{
    static struct random random;
    int64_t due = clock_now();
    int64_t warm = due + (int64_t)(seconds / 5 * SECOND);
    int64_t end = due + (int64_t)(seconds * SECOND);
    double arrivals = 0;
    double results = 0;
    first = (struct histogram){0};
    for (int64_t now = due; now < end; now = clock_now()) {
        for (; due <= now; due += (int64_t)exponential(&random, SECOND / rate)) {
            char argument[24];
            double us = work->count ? work->durations[random_below(&random, work->count)]
                                    : exponential(&random, work->mean);
            falcon_submit(
                job, (uint64_t)(now - due), function, argument,
                (size_t)snprintf(argument, sizeof argument, "%ldns", (long)(us * MICROSECOND)));
            arrivals += due >= warm;
        }
        const struct falcon_result *result = next(due - now);
        results += result && now >= warm;
        if (result && now >= warm)
            histogram_add(&first, result->id + (uint64_t)result->wait_ns);
    }
    for (const struct falcon_result *result; (result = next(-1));)
        histogram_add(&first, result->id + (uint64_t)result->wait_ns);
    return results / arrivals;
}

/* The median of three runs, as one stall of the machine decides a run's p99. Each counts at least
 * 500 tasks. */
static double tail_delay(const char *function, const struct workload *work, double rate)
{
    double runs[3];
    for (size_t i = 0; i < ARRAY_LENGTH(runs); i++) {
        run_open_loop(function, work, rate, fmax(0.35, 625 / rate));
        runs[i] = microseconds(&first, 99);
    }
    return fmax(fmin(runs[0], runs[1]), fmin(fmax(runs[0], runs[1]), runs[2]));
}

static void draw_curves(const char *function, double slots, const char *title)
{
    static const double loads[] = {10, 20, 30, 40, 50, 60, 70, 80, 90};
    struct curves *curves = curves_create(title);
    curves_add_panel(curves, &(struct curves_panel){
                                 .x = {"load, as a share of the slots' time", UNIT_SHARE},
                                 .y = {"p99 of submission to start", UNIT_SECONDS, AXIS_LOG}});
    for (size_t w = 0; w < ARRAY_LENGTH(workloads); w++) {
        fprintf(stderr, "  %-24s", workloads[w].name);
        for (size_t i = 0; i < ARRAY_LENGTH(loads); i++) {
            double rate = loads[i] / 100 * slots * 1e6 / workloads[w].mean;
            double delay = tail_delay(function, &workloads[w], rate);
            curves_add_point(curves, workloads[w].name,
                             (struct curves_point){.x = loads[i] / 100, .y = delay / 1e6});
            fprintf(stderr, " %7.0f", delay);
        }
        fputc('\n', stderr);
    }
    struct buf svg = {0};
    curves_finish(curves, 1, &svg);
    fputs(buf_text(&svg), stdout);
    buf_free(&svg);
}

int main(int argc, char **argv)
{
    program_start("call_load");
    job = falcon_open((const char *[]){getenv("CALL_LOAD_OPTION"), NULL});
    require(job, falcon_error());
    if (argc == 6 && strcmp(argv[1], "rate") == 0) {
        measure_rate(argv[2], argv[3], strtoull(argv[4], NULL, 10), strtod(argv[5], NULL));
    } else if (argc == 4 && strcmp(argv[1], "single") == 0) {
        measure_singly(argv[2], strtol(argv[3], NULL, 10));
    } else if (argc == 6 && strcmp(argv[1], "open") == 0) {
        const struct workload fixed = {.durations = {strtod(argv[3], NULL)}, .count = 1};
        double share = run_open_loop(argv[2], &fixed, strtod(argv[4], NULL), strtod(argv[5], NULL));
        printf("%.4f %.1f %.1f\n", share, microseconds(&first, 50), microseconds(&first, 99));
    } else {
        require(argc == 5 && strcmp(argv[1], "curves") == 0, "the arguments are not known");
        draw_curves(argv[2], strtod(argv[3], NULL), argv[4]);
    }
    falcon_close(job);
    return program_finish(STATUS_DONE);
}
