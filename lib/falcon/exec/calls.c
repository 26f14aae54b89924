#include "falcon/exec/calls.h"

#include <string.h>

#include "base/mem.h"
#include "falcon/core/lease.h"
#include "falcon/exec/invocation.h"
#include "falcon/exec/isolated_call.h"
#include "falcon/exec/workers.h"

/* The executor restarts after a function's grace, and before the watchdog would kill it. */
#define RESTART_AFTER (LEASE_GRACE + SECOND / 4)

/* A call that waits in the pool, or runs there. */
struct pooled_call {
    struct running running; /* first, so that a pointer to it can be cast */
    int64_t started_at;
    int64_t ended_at; /* 0 if it has not run, because its lease had ended */
    int64_t timeout_ns;
    int64_t timed_out_at;  /* NEVER unless it has timed out */
    int64_t slot_taken_at; /* set only if it has a timeout */
    struct timeout timeout;
    struct loop_timer timer;
    struct sleeper sleeper;
    struct invocation invocation;
};

_Static_assert(sizeof(struct pooled_call) <= RUNNER_RECORD_SIZE, "a call fits a record");

static void return_result(struct runner *runner, struct execution *execution,
                          const struct invocation *ended, int64_t started_at, int64_t now)
{
    execution_return(runner->sessions, now, execution,
                     &(struct call_result){execution->task.serial, ended->exit,
                                           runner_date(runner, started_at),
                                           execution->ended_at - started_at, ended->result});
}

/* A function's timeout is reported as a command's would be. */
static struct message timeout_result(const struct pooled_call *call, int64_t now)
{
    struct message result = {.time_ns =
                                 (uint64_t)runner_date(call->running.runner, call->slot_taken_at),
                             .run_ns = (uint64_t)(now - call->slot_taken_at)};
    runner_mark_timed_out(&result);
    return result;
}

static void discard(struct running *running)
{
    struct pooled_call *call = (struct pooled_call *)running;
    if (running->slot)
        watchdog_release(running->slot);
    timeout_stop(&call->timeout);
    loop_stop_timer(&call->timer);
    invocation_free(&call->invocation);
    runner_keep_record(running->runner, running);
}

static void report(struct pool_task *task, int64_t now)
{
    struct pooled_call *call = (struct pooled_call *)task;
    struct runner *runner = call->running.runner;
    struct execution *execution = call->running.execution;
    execution->ended_at = call->ended_at;
    if (task->lacked_thread) {
        execution_fail(runner->sessions, now, execution, EXIT_CANNOT_RUN, 0,
                       "cannot make a thread for the function");
    } else if (!call->ended_at) {
        execution_decline(runner->sessions, now, execution);
    } else if (call->ended_at >= call->timed_out_at) {
        struct message result = timeout_result(call, now);
        execution_end(runner->sessions, now, execution, &result);
    } else {
        return_result(runner, execution, &call->invocation, call->started_at, now);
    }
    pool_release(runner->pool, task);
    workers_displace(runner, task->slot, NULL);
    discard(&call->running);
}

/* The watchdog knows of the call before the clock is read; see watchdog.h. */
static bool holds_lease(const struct watchdog_slot *slot, int64_t now)
{
    return !slot || now < slot->lease_end;
}

static bool run(struct pool_task *task)
{
    struct pooled_call *call = (struct pooled_call *)task;
    call->started_at = clock_now();
    if (holds_lease(call->running.slot, call->started_at)) {
        invocation_run(&call->invocation);
        call->ended_at = clock_now();
    }
    return true;
}

/* A thread cannot be killed. Its task is not retried, as the retry would run beside it. */
static void abandon(void *context)
{
    struct pooled_call *call = context;
    struct message result = timeout_result(call, clock_now());
    result.flags = MESSAGE_STILL_RUNS;
    execution_abandon(call->running.runner->sessions, call->running.execution, &result);
}

static void interrupt(struct pooled_call *call)
{
    call->invocation.cancelled = 1;
    if (call->sleeper.woken)
        sleepers_cancel(&call->running.runner->sleepers, &call->sleeper);
}

static void on_timeout(void *context)
{
    struct pooled_call *call = context;
    call->timed_out_at = clock_now();
    interrupt(call);
    loop_set_timer(call->running.runner->loop, &call->timer, call->timed_out_at + LEASE_GRACE,
                   abandon, call);
}

static void on_woken(void *context)
{
    struct pooled_call *call = context;
    call->ended_at = clock_now();
    report(&call->running.task, call->ended_at);
}

/* Starts a call that is quick, sleeps or has a timeout. */
static void start_on_loop(struct pool_task *task)
{
    struct pooled_call *call = (struct pooled_call *)task;
    struct runner *runner = call->running.runner;
    const struct invocation *invocation = &call->invocation;
    if (invocation->function->flags & FALCON_QUICK) {
        run(task);
        report(task, clock_now());
        return;
    }
    call->started_at = call->slot_taken_at = clock_now();
    if (call->timeout_ns) {
        call->timeout = (struct timeout){.expired = on_timeout, .context = call};
        timeouts_start(&runner->timeouts, &call->timeout, call->started_at + call->timeout_ns);
    }
    int64_t ns = 0;
    if (functions_get_sleep(invocation->function, invocation->argument.data, &ns)) {
        call->sleeper = (struct sleeper){.woken = on_woken, .context = call};
        sleepers_add(&runner->sleepers, &call->sleeper, call->started_at + ns);
    } else {
        pool_run(runner->pool, task);
    }
}

static void demand_restart(void *runner)
{
    ((struct runner *)runner)->must_restart = true;
}

static void cancel(struct running *running)
{
    struct pooled_call *call = (struct pooled_call *)running;
    int64_t lease_end = running->execution->lease_end;
    interrupt(call);
    timeout_stop(&call->timeout);
    loop_stop_timer(&call->timer);
    if (running->slot && lease_end != NEVER)
        loop_set_timer(running->runner->loop, &call->timer, lease_end + RESTART_AFTER,
                       demand_restart, running->runner);
}

/* Returns NULL if the call needs no watching, as only a plug-in's function does. */
static struct watchdog_slot *watch(const struct execution *execution,
                                   const struct falcon_function *function)
{
    return execution->lease_end == NEVER || functions_is_built_in(function)
               ? NULL
               : watchdog_take(execution->lease_end, true);
}

static void run_here(struct runner *runner, struct execution *execution,
                     const struct falcon_function *function, struct span argument, int64_t now)
{
    struct watchdog_slot *slot = watch(execution, function);
    now = slot ? clock_now() : now;
    if (holds_lease(slot, now)) {
        struct invocation invocation;
        invocation_prepare(&invocation, function, argument);
        invocation_run(&invocation);
        execution->ended_at = clock_now();
        return_result(runner, execution, &invocation, now, execution->ended_at);
        invocation_free(&invocation);
    } else {
        execution_decline(runner->sessions, now, execution);
    }
    if (slot)
        watchdog_release(slot);
}

static void start(struct runner *runner, struct execution *execution,
                  const struct falcon_function *function, struct span argument, int64_t timeout_ns,
                  int64_t now)
{
    static const struct running_kind kind = {discard, cancel, NULL};
    bool is_quick = function->flags & FALCON_QUICK;
    if (is_quick && pool_has_free_slot(runner->pool)) {
        run_here(runner, execution, function, argument, now);
        return;
    }
    struct pooled_call *call = runner_new_record(runner);
    memset(call, 0, offsetof(struct pooled_call, invocation));
    bool needs_loop = is_quick || timeout_ns || functions_is_sleep(function);
    call->running = (struct running){
        .task = {.start = needs_loop ? start_on_loop : NULL, .run = run, .ran = report},
        .kind = &kind,
        .slot = watch(execution, function)};
    call->timeout_ns = timeout_ns;
    call->timed_out_at = NEVER;
    invocation_prepare(&call->invocation, function, argument);
    runner_add(runner, &call->running, execution);
}

void calls_start(struct runner *runner, struct execution *execution, const struct call *call,
                 int64_t now)
{
    start(runner, execution, functions_find(&runner->functions, call->function), call->argument, 0,
          now);
}

static void report_unknown(const struct runner *runner, struct execution *execution,
                           struct span name)
{
    AUTO_FREE char *text = mem_printf(
        "there is no function '%.*s' here; falcon-exec --plugin adds functions", SPAN_BRIEF(name));
    execution_fail(runner->sessions, clock_now(), execution, EXIT_NOT_FOUND, 0, text);
}

void calls_start_granted(struct runner *runner, struct execution *execution,
                         const struct message *grant)
{
    const struct falcon_function *function =
        functions_find(&runner->functions, call_function_id(grant->name));
    if (!function)
        report_unknown(runner, execution, grant->name);
    else if (grant->flags & MESSAGE_ISOLATED && !functions_is_built_in(function))
        isolated_call_start(runner, execution, grant);
    else
        start(runner, execution, function, grant->data, (int64_t)grant->duration_ns, clock_now());
}
