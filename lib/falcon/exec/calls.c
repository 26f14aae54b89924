#include "falcon/exec/calls.h"

#include <signal.h>

#include "base/mem.h"
#include "falcon/core/ledger.h"
#include "falcon/exec/process.h"
#include "falcon/proto/complaint.h"

/* Calls are held in batches. */
#define HOLD_PERIOD (10 * MILLISECOND)

#define CLOCK_PERIOD (100 * MILLISECOND)

/* A call that the pool has. */
struct running {
    struct invocation invocation; /* first, so that one leads to the other */
    struct executor *executor;
    struct calls *calls; /* NULL once nobody waits for its result */
    struct wire_task task;
    int64_t taken_at;
    bool is_held;
    struct loop_timer timeout;
    TAILQ_ENTRY(running) link;
};

TAILQ_HEAD(running_list, running);

struct calls {
    const struct calls_setup *setup;
    struct stream *stream;
    struct call_keys keys;
    struct running_list unheld; /* oldest first */
    struct running_list held;
    struct loop_timer hold;
    int64_t clock_asked_at;
    bool clock_is_owed;
    int64_t calendar_lead; /* over the clock, when the results below were begun */
    bool has_results;
    struct wire_packet results;
    struct ledger ledger;
};

static void ask_for_clock(struct calls *calls, int64_t now)
{
    if (calls->clock_is_owed || now - calls->clock_asked_at < CLOCK_PERIOD)
        return;
    calls->clock_asked_at = now;
    calls->clock_is_owed = true;
    message_send(calls->stream, &(struct message){.type = MESSAGE_ASK_CLOCK});
}

void calls_take_clock(struct calls *calls, const struct message *clock)
{
    if (calls->clock_is_owed)
        ledger_set_clock(&calls->ledger, calls->clock_asked_at, (int64_t)clock->time_ns);
    calls->clock_is_owed = false;
}

struct calls *calls_create(const struct calls_setup *setup, uint64_t job, struct stream *stream,
                           bool unclaimed)
{
    struct calls *calls = mem_new(struct calls);
    calls->setup = setup;
    calls->stream = stream;
    calls->clock_asked_at = unclaimed ? 0 : NEVER; /* no call is fresh without the clock */
    calls->keys = key_for_calls(setup->key, job);
    TAILQ_INIT(&calls->unheld);
    TAILQ_INIT(&calls->held);
    ask_for_clock(calls, clock_now());
    return calls;
}

void calls_flush(struct calls *calls)
{
    if (!calls->has_results)
        return;
    call_results_seal(&calls->keys, &calls->results);
    calls->setup->send(calls->setup->context, &calls->results);
    calls->has_results = false;
}

static void return_by_switch(struct calls *calls, const struct wire_task *task,
                             const struct invocation *ended)
{
    struct call_result result = {task->serial,
                                 ended->exit,
                                 ended->started_at + calls->calendar_lead,
                                 ended->ended_at - ended->started_at,
                                 {ended->result, ended->call.result_size}};
    executor_vacate(calls->setup->executor);
    if (calls->has_results && address_is_same(calls->results.tasks[0].home, task->home) &&
        call_results_add(&calls->results, &result))
        return;
    calls_flush(calls);
    calls->calendar_lead = clock_date() - clock_now();
    result.started_at = ended->started_at + calls->calendar_lead;
    call_results_start(&calls->results, task, span_of(calls->setup->node));
    calls->has_results = call_results_add(&calls->results, &result);
}

static void return_by_stream(const struct calls *calls, uint64_t serial, int64_t started_at,
                             int64_t ended_at, struct message result)
{
    result.type = MESSAGE_RETURN;
    result.serial = serial;
    result.time_ns = (uint64_t)(started_at + clock_date() - clock_now());
    result.run_ns = (uint64_t)(ended_at - started_at);
    message_send(calls->stream, &result);
}

static void return_ended(const struct calls *calls, uint64_t serial, const struct invocation *ended)
{
    return_by_stream(
        calls, serial, ended->started_at, ended->ended_at,
        (struct message){.exit = ended->exit, .data = {ended->result, ended->call.result_size}});
}

static void let_go(struct running *running)
{
    struct calls *calls = running->calls;
    TAILQ_REMOVE(running->is_held ? &calls->held : &calls->unheld, running, link);
    loop_stop_timer(&running->timeout);
    running->calls = NULL;
}

static void on_ended(struct invocation *ended)
{
    struct running *running = (struct running *)ended;
    struct calls *calls = running->calls;
    if (calls && running->is_held)
        return_ended(calls, running->task.serial, ended);
    if (calls && !running->is_held)
        return_by_switch(calls, &running->task, ended);
    else
        executor_release(running->executor, &running->task, WIRE_RAN);
    if (calls)
        let_go(running);
    free(running);
}

static void abandon(struct running *running)
{
    pool_cancel(running->calls->setup->pool, &running->invocation);
    let_go(running);
}

/* A thread cannot be killed, so the call is only reported as a command would be. */
static void on_timeout(void *context)
{
    struct running *running = context;
    return_by_stream(
        running->calls, running->task.serial, running->taken_at, clock_now(),
        (struct message){.cause = CAUSE_TIMED_OUT, .exit = PROCESS_SIGNALED + SIGTERM});
    abandon(running);
}

static void hold_the_old(void *context)
{
    struct calls *calls = context;
    int64_t now = clock_now();
    struct running *oldest = NULL;
    while ((oldest = TAILQ_FIRST(&calls->unheld)) && oldest->taken_at + CALL_HOLD_AFTER <= now) {
        TAILQ_REMOVE(&calls->unheld, oldest, link);
        TAILQ_INSERT_TAIL(&calls->held, oldest, link);
        oldest->is_held = true;
        message_send(calls->stream,
                     &(struct message){.type = MESSAGE_HOLD, .serial = oldest->task.serial});
    }
    if (oldest)
        loop_set_timer(calls->setup->loop, &calls->hold,
                       oldest->taken_at + CALL_HOLD_AFTER + HOLD_PERIOD, hold_the_old, calls);
}

static struct running *start_in_pool(struct calls *calls, const struct wire_task *task,
                                     const struct falcon_function *function, struct span argument,
                                     int64_t now, bool is_held)
{
    struct running *running = mem_new(struct running);
    running->executor = calls->setup->executor;
    running->calls = calls;
    running->task = *task;
    running->taken_at = now;
    running->is_held = is_held;
    running->invocation.ended = on_ended;
    TAILQ_INSERT_TAIL(is_held ? &calls->held : &calls->unheld, running, link);
    invocation_prepare(&running->invocation, function, argument);
    pool_start(calls->setup->pool, &running->invocation);
    return running;
}

static void run_here(struct invocation *invocation, const struct falcon_function *function,
                     struct span argument, int64_t *now)
{
    invocation_prepare(invocation, function, argument);
    invocation->started_at = *now;
    invocation_run(invocation);
    invocation->ended_at = *now = clock_now();
}

bool calls_start(struct calls *calls, const struct wire_task *task,
                 const struct wire_detail *detail, int64_t *now)
{
    struct call call;
    if (!call_is_present(detail) || !call_open(&calls->keys, task->serial, detail, &call))
        return false;
    if (!ledger_is_fresh(&calls->ledger, *now, call.issued_at)) /* the clocks may have drifted */
        ask_for_clock(calls, *now);
    const struct falcon_function *function = functions_find(calls->setup->functions, call.function);
    if (!function ||
        !ledger_admit(&calls->ledger, *now, task->serial, call.issued_at, detail->tags))
        return false;
    if (functions_is_quick(function, call.argument, calls->setup->has_one_slot)) {
        struct invocation invocation;
        run_here(&invocation, function, call.argument, now);
        return_by_switch(calls, task, &invocation);
        return true;
    }
    start_in_pool(calls, task, function, call.argument, *now, false);
    if (!calls->hold.callback)
        loop_set_timer(calls->setup->loop, &calls->hold, *now + CALL_HOLD_AFTER, hold_the_old,
                       calls);
    return true;
}

static void report_unknown(const struct calls *calls, uint64_t serial, struct span name,
                           int64_t now)
{
    char *text = mem_printf("there is no function '%.*s' here; falcon-exec --plugin adds functions",
                            SPAN_BRIEF(name));
    char *line = complaint_line(text);
    return_by_stream(calls, serial, now, now,
                     (struct message){.cause = CAUSE_NOT_STARTED,
                                      .exit = PROCESS_NOT_FOUND,
                                      .data = span_of(line)});
    free(line);
    free(text);
}

void calls_start_granted(struct calls *calls, const struct wire_task *task, uint64_t tags,
                         const struct message *grant)
{
    int64_t now = clock_now();
    const struct falcon_function *function =
        functions_find(calls->setup->functions, call_function_id(grant->name));
    ledger_note_grant(&calls->ledger, task->serial, tags);
    if (function && !(function->flags & FALCON_QUICK)) {
        struct running *running = start_in_pool(calls, task, function, grant->data, now, true);
        if (grant->timeout_ns)
            loop_set_timer(calls->setup->loop, &running->timeout, now + (int64_t)grant->timeout_ns,
                           on_timeout, running);
        return;
    }
    struct invocation ended;
    if (function) {
        run_here(&ended, function, grant->data, &now);
        return_ended(calls, task->serial, &ended);
    } else {
        report_unknown(calls, task->serial, grant->name, now);
    }
    executor_release(calls->setup->executor, task, WIRE_RAN);
}

bool calls_are_running(const struct calls *calls)
{
    return !TAILQ_EMPTY(&calls->unheld) || !TAILQ_EMPTY(&calls->held);
}

static void abandon_all(const struct running_list *list)
{
    for (struct running *each = TAILQ_FIRST(list), *next = NULL; each; each = next) {
        next = TAILQ_NEXT(each, link);
        abandon(each);
    }
}

void calls_destroy(struct calls *calls)
{
    if (!calls)
        return;
    calls_flush(calls);
    abandon_all(&calls->unheld);
    abandon_all(&calls->held);
    loop_stop_timer(&calls->hold);
    free(calls);
}
