#include "study/live.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "falcon/client/state_dir.h"
#include "falcon/falcon.h"
#include "sim/arrivals.h"
#include "sim/metrics.h"
#include "switch/control.h"

enum { PREFERRED_MAX = 3, PRIORITY_MAX = 3 };

struct live {
    struct scenario scenario;
    const struct live_options *options;
    const char *policy;
    struct falcon *job;
    struct arrivals arrivals;
    struct metrics *metrics;
    struct histogram lateness;
    uint64_t in_flight; /* tasks that have no result yet */
    uint64_t failed;
    bool held_back;
};

static bool falcon_failed(struct error *error)
{
    return error_system(error, "%s", falcon_error());
}

/* Asks the switch for its size and policy. Only one that was started on this host can be asked. */
static void ask_switch(struct live *live)
{
    struct error unused;
    AUTO_FREE char *dir = state_dir_path(&unused);
    if (!dir || !state_dir_finds_own_switch(dir, live->options->named_switch))
        return;
    json_auto_t *stats = control_call(dir, (struct span){"stats", sizeof "stats"}, &unused);
    json_auto_t *status = control_call(dir, (struct span){"status", sizeof "status"}, &unused);
    /* For a while after a sized task, the switch counts some waiting slots twice. */
    json_int_t slots = MIN(json_integer_value(json_object_get(stats, "waiting_slots")),
                           json_integer_value(json_object_get(status, "slots")));
    const char *policy = json_string_value(json_object_get(status, "policy"));
    if (!live->scenario.nodes && slots) {
        live->scenario.nodes = 1;
        live->scenario.slots = (uint32_t)slots;
    }
    if (policy && span_is(span_of(policy), "locality"))
        live->policy = "falcon-locality";
}

/* The first task of a job also pays for finding the switch, so one goes ahead uncounted. */
static bool open_job(struct live *live, struct error *error)
{
    const struct live_options *options = live->options;
    char *words[4] = {0};
    char **word = words;
    if (options->named_switch)
        *word++ = mem_printf("switch=%s", options->named_switch);
    if (options->queue_timeout)
        *word++ = mem_printf("queue-timeout=%" PRId64 "ns", options->queue_timeout);
    if (options->busy_poll)
        *word = mem_printf("busy-poll=%" PRId64 "ns", options->busy_poll);
    live->job = falcon_open((const char *const *)words);
    for (word = words; *word; word++)
        free(*word);
    return (live->job && falcon_submit(live->job, 0, "noop", NULL, 0) == 0) || falcon_failed(error);
}

static bool submit(struct live *live, struct task *task, struct error *error)
{
    char names[PREFERRED_MAX][16];
    const char *prefer[PREFERRED_MAX + 1] = {0};
    for (uint32_t i = 0; i < MIN(task->prefer_count, PREFERRED_MAX); i++) {
        snprintf(names[i], sizeof names[i], "n%u", task->prefer[i]);
        prefer[i] = names[i];
    }
    char argument[32];
    int size = snprintf(argument, sizeof argument, "%" PRId64 "ns", task->duration);
    task->queued = clock_now();
    histogram_add(&live->lateness, (uint64_t)(task->queued - task->ready));
    live->in_flight++;
    return (falcon_place(live->job, (int)MAX(0, MIN(task->priority, PRIORITY_MAX)), prefer, NULL) ==
                0 &&
            falcon_submit(live->job, (uintptr_t)task, live->options->function, argument,
                          (size_t)size) == 0) ||
           falcon_failed(error);
}

/* A node that is not named as in a trace holds no task's data. */
static enum distance distance_of(const struct live *live, const struct task *task, const char *name)
{
    struct error unused;
    uint64_t node = 0;
    if (!task->prefer_count)
        return DISTANCE_NO_DATA;
    if (name[0] != 'n' || !number_parse(name + 1, 0, UINT32_MAX, &node, &unused))
        return DISTANCE_REMOTE;
    return scenario_distance(&live->scenario, (uint32_t)node, task->prefer, task->prefer_count);
}

static bool take_result(struct live *live, const struct falcon_result *result, struct error *error)
{
    struct task *task = (struct task *)(uintptr_t)result->id; // NOLINT(performance-no-int-to-ptr)
    task->start = task->taken = task->queued + result->wait_ns;
    task->duration = result->run_ns;
    task->storage = 0;
    task->distance = distance_of(live, task, result->node);
    live->in_flight--;
    live->failed += result->status != 0;
    if (result->status == 0)
        metrics_add(live->metrics, task);
    arrivals_finish(&live->arrivals, task, clock_min(task_end(task), clock_now()));
    while ((task = arrivals_take_released(&live->arrivals)))
        if (!submit(live, task, error))
            return false;
    return true;
}

/* Leaves `*result` NULL if none comes by `deadline`, or within a second. */
static bool await(struct live *live, int64_t deadline, const struct falcon_result **result,
                  struct error *error)
{
    int64_t timeout = MAX(0, clock_min(deadline - clock_now(), SECOND));
    if (falcon_next(live->job, timeout, result) < 0)
        return falcon_failed(error);
    const char *notice = falcon_notice(live->job);
    if (notice)
        live->options->warn(NULL, notice);
    return true;
}

static bool is_full(const struct live *live)
{
    return live->in_flight && live->in_flight + live->arrivals.blocked >= live->scenario.backlog;
}

static bool submit_due(struct live *live, struct error *error)
{
    for (int64_t now = clock_now(); live->arrivals.due <= now;) {
        if (is_full(live))
            return live->held_back = true;
        struct task *task = arrivals_take(&live->arrivals);
        if (task && !submit(live, task, error))
            return false;
    }
    return true;
}

static bool replay(struct live *live, struct trace *trace, double stretch, struct error *error)
{
    const struct falcon_result *result = NULL;
    while (!result)
        if (!await(live, NEVER, &result, error))
            return false;
    int64_t origin = clock_now();
    live->metrics = metrics_create(origin, live->scenario.floor, &trace->shape);
    arrivals_start(
        &live->arrivals, trace,
        (struct arrivals_settings){origin, stretch, NEVER, 1, .cpus = live->scenario.cpus});
    while (live->in_flight || live->arrivals.due != NEVER) {
        if (!submit_due(live, error) ||
            !await(live, is_full(live) ? NEVER : live->arrivals.due, &result, error) ||
            (result && !take_result(live, result, error)))
            return false;
        live->options->progress("replaying", live->metrics->totals.tasks, trace->shape.tasks);
    }
    return trace_check(trace, error);
}

static bool prepare(struct live *live, struct trace *trace, double *stretch, struct error *error)
{
    struct scenario *scenario = &live->scenario;
    if (scenario->cpus == CPUS_GANG && trace->shape.cpus_max > 1)
        return error_input(error,
                           "%s: the switch cannot run a task of several cpus; pass --cpus "
                           "split, or --cpus one",
                           trace->origin.name);
    if (scenario->racks > MAX(scenario->nodes, 1))
        return error_input(error, "--racks needs --nodes, and at least as many");
    ask_switch(live);
    if (scenario->load && !scenario->nodes)
        return error_input(error, "--load needs the cluster's size; pass --nodes and --slots");
    return !scenario->load ||
           arrivals_stretch_for(trace, scenario->cpus, scenario->load,
                                (double)scenario->nodes * scenario->slots, stretch, error);
}

static struct result *report(const struct live *live, const struct trace *trace)
{
    const struct scenario *scenario = &live->scenario;
    struct result *result = scenario_create_result(scenario, trace->origin.name);
    result->source = "live";
    result->scheduler = live->policy;
    result_values_add(&result->settings, "function",
                      (struct result_value){.type = RESULT_TEXT, .text = live->options->function});
    if (scenario->nodes) {
        result->figures.nodes = scenario->nodes;
        result->figures.slots = scenario->slots;
    }
    metrics_report(live->metrics, (double)scenario->nodes * scenario->slots, result);
    result->held_back = live->held_back;
    result->figures.late_s = metrics_distribution(&live->lateness);
    result->figures.failed = (double)live->failed;
    return result;
}

struct result *live_run(const struct scenario *scenario, const struct live_options *options,
                        struct trace *trace, struct error *error)
{
    AUTO_FREE struct live *live = mem_new(struct live);
    *live = (struct live){.scenario = *scenario, .options = options, .policy = "falcon"};
    double stretch = 1;
    bool done = prepare(live, trace, &stretch, error) && open_job(live, error) &&
                replay(live, trace, stretch, error);
    struct result *result = done ? report(live, trace) : NULL;
    falcon_close(live->job);
    arrivals_free(&live->arrivals);
    free(live->metrics);
    return result;
}
