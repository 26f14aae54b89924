#include "falcon/exec/calls.h"

#include <signal.h>

#include "base/mem.h"
#include "falcon/core/lease.h"
#include "falcon/exec/isolated_call.h"

/* The executor restarts after a function's grace, and before the watchdog would kill it. */
#define RESTART_AFTER (LEASE_GRACE + SECOND / 4)

/* A call that runs in the pool. */
struct pooled_call {
    struct running running; /* first, so that a pointer to it can be cast */
    struct invocation invocation;
    struct runner *runner;
    struct execution *execution;
    int64_t taken_at;
    int64_t timed_out_at; /* NEVER unless it has timed out */
    struct timeout timeout;
    struct loop_timer timer;
};

static int64_t date_of(struct runner *runner, int64_t time)
{
    if (time - runner->dated_at > MILLISECOND) {
        runner->dated_at = clock_now();
        runner->date_offset = clock_date() - runner->dated_at;
    }
    return time + runner->date_offset;
}

static void return_result(struct runner *runner, int64_t now, struct execution *execution,
                          const struct invocation *ended)
{
    execution_return(runner->sessions, now, execution,
                     &(struct call_result){execution->task.serial,
                                           ended->exit,
                                           date_of(runner, ended->started_at),
                                           ended->ended_at - ended->started_at,
                                           {ended->result, ended->call.result_size}});
}

/* A function's timeout is reported as a command's would be. */
static struct message timeout_result(const struct pooled_call *call, int64_t now)
{
    return (struct message){.cause = CAUSE_TIMED_OUT,
                            .exit = EXIT_SIGNALED + SIGTERM,
                            .signal = SIGTERM,
                            .time_ns = (uint64_t)date_of(call->runner, call->taken_at),
                            .run_ns = (uint64_t)(now - call->taken_at)};
}

static void on_ended(struct invocation *ended)
{
    struct pooled_call *call =
        (struct pooled_call *)((char *)ended - offsetof(struct pooled_call, invocation));
    int64_t now = clock_now();
    if (ended->ended_at >= call->timed_out_at) {
        struct message result = timeout_result(call, now);
        execution_end(call->runner->sessions, now, call->execution, &result);
    } else if (ended->lacked_thread) {
        execution_fail(call->runner->sessions, clock_now(), call->execution, EXIT_CANNOT_RUN, 0,
                       "cannot make a thread for the function");
    } else {
        return_result(call->runner, now, call->execution, ended);
    }
    if (call->running.slot)
        watchdog_release(call->running.slot);
    timeout_stop(&call->timeout);
    loop_stop_timer(&call->timer);
    free(call);
}

/* A thread cannot be killed. Its task is not retried, as the retry would run beside it. */
static void abandon(void *context)
{
    struct pooled_call *call = context;
    struct message result = timeout_result(call, clock_now());
    result.flags = MESSAGE_STILL_RUNS;
    execution_abandon(call->runner->sessions, call->execution, &result);
}

static void on_timeout(void *context)
{
    struct pooled_call *call = context;
    call->timed_out_at = clock_now();
    pool_cancel(call->runner->pool, &call->invocation);
    loop_set_timer(call->runner->loop, &call->timer, call->timed_out_at + LEASE_GRACE, abandon,
                   call);
}

static void demand_restart(void *context)
{
    ((struct pooled_call *)context)->runner->must_restart = true;
}

static void cancel(struct running *running)
{
    struct pooled_call *call = (struct pooled_call *)running;
    int64_t lease_end = call->execution->lease_end;
    pool_cancel(call->runner->pool, &call->invocation);
    timeout_stop(&call->timeout);
    loop_stop_timer(&call->timer);
    if (running->slot && lease_end != NEVER)
        loop_set_timer(call->runner->loop, &call->timer, lease_end + RESTART_AFTER, demand_restart,
                       call);
}

/* Takes a watchdog slot if the function is a plug-in's. Returns false, and ends the execution, if
 * the lease has run out meanwhile. */
static bool take_watchdog_slot(const struct runner *runner, struct execution *execution,
                               const struct falcon_function *function, struct watchdog_slot **slot)
{
    if (execution->lease_end == NEVER || functions_is_built_in(function))
        return true;
    *slot = watchdog_take(execution->lease_end, true);
    int64_t now = clock_now();
    if (now < execution->lease_end)
        return true;
    watchdog_release(*slot);
    execution_end(runner->sessions, now, execution, &(struct message){0});
    return false;
}

static void run_here(struct runner *runner, struct execution *execution,
                     const struct falcon_function *function, struct span argument, int64_t now)
{
    struct watchdog_slot *slot = NULL;
    if (!take_watchdog_slot(runner, execution, function, &slot))
        return;
    struct invocation invocation;
    invocation_prepare(&invocation, function, argument);
    invocation.started_at = now;
    invocation_run(&invocation);
    invocation.ended_at = clock_now();
    if (slot)
        watchdog_release(slot);
    return_result(runner, invocation.ended_at, execution, &invocation);
}

/* Returns NULL if the call has not started. */
static struct pooled_call *start_in_pool(struct runner *runner, struct execution *execution,
                                         const struct falcon_function *function,
                                         struct span argument, int64_t now)
{
    struct watchdog_slot *slot = NULL;
    if (!take_watchdog_slot(runner, execution, function, &slot))
        return NULL;
    struct pooled_call *call = mem_new(struct pooled_call);
    call->running = (struct running){slot, cancel, NULL};
    call->runner = runner;
    call->execution = execution;
    call->taken_at = now;
    call->timed_out_at = NEVER;
    call->invocation.ended = on_ended;
    execution->handle = call;
    invocation_prepare(&call->invocation, function, argument);
    pool_start(runner->pool, &call->invocation);
    return call;
}

void calls_start(struct runner *runner, struct execution *execution, const struct call *call,
                 int64_t now)
{
    const struct falcon_function *function = functions_find(&runner->functions, call->function);
    if (functions_is_quick(function, call->argument, runner->has_one_slot))
        run_here(runner, execution, function, call->argument, now);
    else
        start_in_pool(runner, execution, function, call->argument, now);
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
    int64_t now = clock_now();
    const struct falcon_function *function =
        functions_find(&runner->functions, call_function_id(grant->name));
    struct pooled_call *call = NULL;
    if (!function)
        report_unknown(runner, execution, grant->name);
    else if (grant->flags & MESSAGE_ISOLATED && !functions_is_built_in(function))
        isolated_call_start(runner, execution, grant);
    else if (function->flags & FALCON_QUICK)
        run_here(runner, execution, function, grant->data, now);
    else
        call = start_in_pool(runner, execution, function, grant->data, now);
    if (call && grant->duration_ns) {
        call->timeout = (struct timeout){.expired = on_timeout, .context = call};
        timeouts_start(&runner->timeouts, &call->timeout, now + (int64_t)grant->duration_ns);
    }
}
