#include "summary.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/mem.h"
#include "cli/program.h"
#include "io/json_document.h"

enum { ADVICE_LINES_MAX = 10 };

static double rate_of(const struct job_outcome *outcome)
{
    return (double)outcome->tasks / clock_seconds(outcome->elapsed_ns);
}

static void print_totals(const struct job_outcome *outcome, struct sizing_totals totals)
{
    AUTO(buf_free) struct buf use = {0};
    if (totals.max_rss_bytes) {
        buf_printf(&use, "; %.3f s of processor time, and a peak of ",
                   clock_seconds(totals.cpu_ns));
        amounts_describe_memory(totals.max_rss_bytes, &use);
    }
    AUTO(buf_free) struct buf not_run = {0};
    if (outcome->not_run)
        buf_printf(&not_run, " (%" PRIu64 " of them not run)", outcome->not_run);
    program_warn("%" PRIu64 " task%s, %" PRIu64 " failed%s, in %.3f s (%.1f a second); "
                 "wait %.3f ms at p50, %.3f ms at p99%s",
                 outcome->tasks, outcome->tasks == 1 ? "" : "s", outcome->failed,
                 buf_text(&not_run), clock_seconds(outcome->elapsed_ns), rate_of(outcome),
                 clock_seconds(outcome->wait_p50_ns) * 1000,
                 clock_seconds(outcome->wait_p99_ns) * 1000, buf_text(&use));
}

static void print_advice(const struct sizing *sizing)
{
    size_t count = 0;
    struct sizing_advice advice;
    for (size_t cursor = 0; sizing_next_advice(sizing, &cursor, &advice);) {
        AUTO(buf_free) struct buf text = {0};
        sizing_describe(&advice, &text);
        if (++count <= ADVICE_LINES_MAX)
            program_warn("%s", buf_text(&text));
    }
    if (count > ADVICE_LINES_MAX)
        program_warn("--summary --json has advice on %zu more requests", count - ADVICE_LINES_MAX);
}

static json_t *amount_as_json(enum sizing_resource resource, uint64_t amount)
{
    uint64_t unit = resource == SIZING_CPUS ? SIZING_CPU : resource == SIZING_TIME ? SECOND : 1;
    return (amount % unit) ? json_real((double)amount / (double)unit)
                           : json_integer((json_int_t)(amount / unit));
}

static json_t *advice_as_json(const struct sizing_advice *advice)
{
    static const char *const keys[][4] = {
        [SIZING_CPUS] = {"cpus", "requested_cpus", "used_cpus", "suggested_cpus"},
        [SIZING_MEMORY] = {"memory", "requested_bytes", "used_bytes", "suggested_bytes"},
        [SIZING_TIME] = {"time", "requested_s", "used_s", "suggested_s"}};
    enum sizing_resource resource = advice->resource;
    const char *const *key = keys[resource];
    AUTO(buf_free) struct buf option = {0};
    sizing_write_option(advice, &option);
    return json_pack("{ss ss sI so* so so so ss}", "resource", key[0], "verdict",
                     advice->is_too_small ? "too small" : "too large", "tasks",
                     (json_int_t)advice->tasks, "killed",
                     resource == SIZING_MEMORY ? json_integer((json_int_t)advice->killed) : NULL,
                     key[1], amount_as_json(resource, advice->requested), key[2],
                     amount_as_json(resource, advice->used), key[3],
                     amount_as_json(resource, advice->suggested), "option", buf_text(&option));
}

static void print_json(const struct job_outcome *outcome, const struct sizing *sizing)
{
    struct sizing_totals totals = sizing_totals(sizing);
    json_t *list = json_array();
    struct sizing_advice advice;
    for (size_t cursor = 0; sizing_next_advice(sizing, &cursor, &advice);)
        json_array_append_new(list, advice_as_json(&advice));
    json_auto_t *summary =
        json_pack("{ss sI sI sI sI sf sf s{sf sf} sf sI so}", "format", "falcon-summary/1", "tasks",
                  (json_int_t)outcome->tasks, "failed", (json_int_t)outcome->failed, "not_run",
                  (json_int_t)outcome->not_run, "skipped", (json_int_t)outcome->skipped,
                  "elapsed_s", clock_seconds(outcome->elapsed_ns), "tasks_per_s", rate_of(outcome),
                  "wait_s", "p50", clock_seconds(outcome->wait_p50_ns), "p99",
                  clock_seconds(outcome->wait_p99_ns), "cpu_s", clock_seconds(totals.cpu_ns),
                  "max_rss_bytes", (json_int_t)totals.max_rss_bytes, "advice", list);
    json_document_print(summary, true);
}

void summary_print(const struct job_outcome *outcome, const struct sizing *sizing, bool as_json)
{
    if (as_json) {
        print_json(outcome, sizing);
    } else {
        print_totals(outcome, sizing_totals(sizing));
        print_advice(sizing);
    }
}
