#include "falcon/exec/worker_task.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/mem.h"
#include "falcon/core/lease.h"
#include "falcon/exec/workers.h"
#include "falcon/proto/diagnostic.h"

/* A timeout counts from when a new worker reads its first task, so a slow start uses none of it.
 * The start may take this long, or ten timeouts if that is longer. */
#define START_ALLOWANCE (30 * SECOND)
#define START_POLL_PERIOD (5 * MILLISECOND)
enum { START_TIMEOUTS = 10 };

/* A worker may read ahead before it dies at its start, as one behind ssh does. That looks like a
 * crash in its task, until so many have crashed and none has ever answered. */
enum { DEATHS_WITHOUT_ANSWER_MAX = 100 };

/* After so long without a task, a worker's stdout is checked for what it has printed meanwhile. */
#define LONG_IDLE MILLISECOND

/* The last stderr of a worker that ends is held until it is known whose it is, up to this size. */
enum { HELD_ERRORS_MAX = 1 << 20 };

/* A worker gets this much work at once, if it has answered enough tasks without writing to stderr.
 * Deep pipes use up a quota, so an executor with many slots keeps to the default size. */
#define PIPELINED_WORK (250 * MICROSECOND)
enum { QUIET_ANSWERS_MIN = 16, DEEP_SLOTS_MAX = 32, SHALLOW_DEPTH = 6 };

struct worker_task {
    struct running running; /* first, so that a pointer to it can be cast */
    struct workers *workers;
    struct worker *worker; /* while the task has taken one */
    struct context *context;
    enum exchange_end end;
    struct exchange_answer answer;
    int64_t started_at;
    int64_t ended_at;
    bool was_unread;
    bool was_stalled; /* when it timed out */
    bool is_paused;   /* until the submitter has caught up with its stderr */

    int64_t timeout_ns;
    int64_t timed_out_at; /* NEVER unless it has timed out */
    struct timeout timeout;
    struct loop_timer start_poll;

    struct span input;
    char *long_input; /* `input` points to one of these */
    char short_input[FALCON_ARGUMENT_MAX];
};

_Static_assert(sizeof(struct worker_task) <= RUNNER_RECORD_SIZE, "a task fits a record");

static void stop_timeout(struct worker_task *task)
{
    timeout_stop(&task->timeout);
    loop_stop_timer(&task->start_poll);
}

static void destroy(struct running *running)
{
    struct worker_task *task = (struct worker_task *)running;
    pool_release(running->runner->pool, &running->task);
    workers_release(task->workers, running->task.slot);
    stop_timeout(task);
    context_release(task->context);
    exchange_answer_free(&task->answer);
    free(task->long_input);
    runner_keep_record(running->runner, running);
}

static void decline(struct worker_task *task)
{
    execution_decline(task->running.runner->sessions, clock_now(), task->running.execution);
    destroy(&task->running);
}

static void fail_to_start(struct worker_task *task, int exit, unsigned flags, const char *why)
{
    execution_fail(task->running.runner->sessions, clock_now(), task->running.execution, exit,
                   flags, why);
    destroy(&task->running);
}

static struct worker_task *follower_of(const struct worker_task *task)
{
    return (struct worker_task *)task->running.task.follower;
}

static bool may_follow(const struct pool_task *pooled, const struct pool_task *candidate)
{
    const struct worker_task *task = (const struct worker_task *)pooled;
    const struct worker_task *other = (const struct worker_task *)candidate;
    return candidate->run == pooled->run && other->workers == task->workers &&
           other->context == task->context && !candidate->start &&
           other->input.size <= PIPELINING_INPUT_MAX;
}

/* Returns how many tasks the worker should get at once, with this one. */
static size_t depth_for(const struct worker_task *task)
{
    struct worker *worker = task->worker;
    const struct exchange *exchange = &worker->exchange;
    if (exchange->quiet_answers < QUIET_ANSWERS_MIN || exchange->has_closed_errors ||
        worker->task_ns > PIPELINED_WORK / 2 || !task->running.runner->may_pipeline ||
        !may_follow(&task->running.task, &task->running.task) ||
        (task->context && !context_is_cached(&exchange->contexts, task->context)))
        return 1;
    if (!worker->pipelining.is_prepared)
        pipelining_prepare(&worker->pipelining, exchange, worker->guard->group,
                           task->running.runner->slots <= DEEP_SLOTS_MAX ? PIPELINING_DEPTH_MAX
                                                                         : SHALLOW_DEPTH);
    return MIN(worker->pipelining.depth, (size_t)(PIPELINED_WORK / (worker->task_ns + 1)));
}

/* Gives the worker the task and its followers. Those that it answers share the time equally. */
static void begin_together(struct worker_task *first)
{
    struct worker *worker = first->worker;
    struct span inputs[PIPELINING_DEPTH_MAX];
    size_t count = 0;
    for (const struct worker_task *task = first; task; task = follower_of(task))
        inputs[count++] = task->input;
    struct pipelining_outcome outcome =
        pipelining_run(&worker->pipelining, &worker->exchange, inputs, count, first->context);
    if (outcome.answered)
        worker->task_ns = (outcome.answered_at - first->started_at) / (int64_t)outcome.answered;
    struct worker_task *task = first;
    for (size_t i = 0; i < outcome.taken; i++) {
        task = i ? follower_of(task) : first;
        task->running.task.is_done = i < outcome.answered;
        task->ended_at = first->started_at + (int64_t)(i + 1) * worker->task_ns;
    }
    pool_unreserve(first->running.runner->pool, &task->running.task);
}

/* Gives the task to the worker that it has taken, with others if `may_block`. Returns false if the
 * worker has printed while idle. */
static bool begin(struct worker_task *task, int64_t now, bool may_block)
{
    struct worker *worker = task->worker;
    struct exchange *exchange = &worker->exchange;
    task->started_at = now;
    task->running.task.is_done = false;
    task->end = EXCHANGE_SURPLUS;
    if (exchange->has_answered && now - worker->idle_since > LONG_IDLE &&
        exchange_pipe_size(exchange->output))
        return false;
    atomic_store_explicit(&worker->busy_since, now, memory_order_relaxed);
    size_t depth = may_block ? depth_for(task) : 1;
    if (depth > 1 &&
        pool_reserve(task->running.runner->pool, &task->running.task, depth - 1, may_follow))
        begin_together(task);
    else
        exchange_begin(exchange, task->input, task->context);
    return true;
}

/* Runs on a thread. A task with a timeout keeps its worker, which the loop may be signalling. So
 * does a sized one, whose slot must not pass on to the next in the queue. */
static bool run(struct pool_task *pooled)
{
    struct worker_task *task = (struct worker_task *)pooled;
    if (!task->worker) {
        int64_t now = clock_now();
        task->worker = now < workers_lease_end(task->workers)
                           ? workers_take(task->workers, pooled->slot)
                           : NULL;
        if (!task->worker || !begin(task, now, true))
            return false;
    }
    task->end = exchange_await(&task->worker->exchange, &task->answer);
    if (!pooled->is_done) { /* or else pipelining has set both times */
        task->ended_at = clock_now();
        task->worker->task_ns = task->ended_at - task->started_at;
    }
    if (task->end != EXCHANGE_ANSWERED || pooled->start)
        return false;
    struct worker_task *follower = follower_of(task);
    if (follower) {
        follower->worker = task->worker;
        follower->started_at = task->ended_at;
    } else {
        workers_put_back(task->workers, task->worker, task->ended_at);
    }
    task->worker = NULL;
    return true;
}

static void on_timeout(void *context)
{
    struct worker_task *task = context;
    task->timed_out_at = clock_now();
    task->was_stalled =
        stall_check(task->worker->guard->group, task->worker->input_inode) == STALL_CERTAIN;
    worker_terminate(task->worker, task->timed_out_at + LEASE_GRACE);
}

static void start_timeout(void *context)
{
    struct worker_task *task = context;
    struct runner *runner = task->running.runner;
    int64_t now = clock_now();
    int64_t age = now - task->worker->started_at;
    if (!task->worker->start_ns && exchange_pipe_size(task->worker->exchange.input) &&
        (age < START_ALLOWANCE || age / START_TIMEOUTS < task->timeout_ns)) {
        loop_set_timer(runner->loop, &task->start_poll, now + START_POLL_PERIOD, start_timeout,
                       task);
        return;
    }
    task->timeout = (struct timeout){.expired = on_timeout, .context = task};
    timeouts_start(&runner->timeouts, &task->timeout, now + task->timeout_ns);
}

static void end_worker(struct worker_task *task);

static void start_on_loop(struct pool_task *pooled);

static void try_again(void *task)
{
    start_on_loop(task);
}

/* Starts a task that has needs or a timeout, or whose slot has no worker. While other processes run
 * here, the lack of one more is likely to pass. */
static void start_on_loop(struct pool_task *pooled)
{
    struct worker_task *task = (struct worker_task *)pooled;
    struct runner *runner = task->running.runner;
    if (clock_now() >= workers_lease_end(task->workers)) {
        decline(task);
        return;
    }
    struct error error;
    task->worker = workers_take(task->workers, pooled->slot);
    if (!task->worker && task->running.execution->needs)
        task->worker = workers_take_any(task->workers, pooled);
    enum binding_outcome outcome = BINDING_TAKEN;
    if (!task->worker) {
        struct allotment *allotment = NULL;
        outcome = workers_allot(runner, task->running.execution->needs, &allotment);
        if (outcome == BINDING_TAKEN)
            task->worker = workers_start(task->workers, pooled->slot, allotment, &error);
    }
    if (outcome == BINDING_NO_ROOM) {
        loop_set_timer(runner->loop, &task->start_poll, clock_now() + START_POLL_PERIOD, try_again,
                       task);
    } else if (outcome == BINDING_LOCKED) {
        decline(task);
    } else if (!task->worker && runner->commands + runner->workers) {
        workers_make_room(task->workers, error.text);
        decline(task);
    } else if (!task->worker) {
        fail_to_start(task, EXIT_CANNOT_RUN, 0, error.text);
    } else if (!begin(task, clock_now(), false)) {
        end_worker(task);
    } else {
        if (task->timeout_ns)
            start_timeout(task);
        pool_run(runner->pool, pooled);
    }
}

static void pass_errors_on(struct worker_task *task)
{
    struct buf *errors = &task->answer.errors;
    if (errors->size)
        execution_write(task->running.execution, STDERR_FILENO, buf_span(errors));
    errors->size = 0;
}

static void report_answer(struct worker_task *task, int64_t now)
{
    struct runner *runner = task->running.runner;
    struct execution *execution = task->running.execution;
    pass_errors_on(task);
    execution->ended_at = task->ended_at;
    execution_return(runner->sessions, now, execution,
                     &(struct call_result){execution->task.serial, task->answer.status,
                                           runner_date(runner, task->started_at),
                                           task->ended_at - task->started_at, task->answer.data});
    destroy(&task->running);
}

/* Returns how the worker has ended, as in "the worker has exited with status 1". */
static char *describe_end(const struct worker_task *task, const struct message *result)
{
    const char *name = workers_name(task->workers);
    if (result->cause == CAUSE_OUT_OF_MEMORY)
        return mem_printf("the worker '%s' ran out of memory", name);
    if (result->cause == CAUSE_SIGNALED)
        return mem_printf("the worker '%s' was killed by signal %d (%s)", name, (int)result->signal,
                          strsignal((int)result->signal));
    return mem_printf("the worker '%s' exited with status %d", name, (int)result->exit);
}

/* A task that has lost its worker has failed, even if that exited with 0. */
static void report_failure(struct worker_task *task, struct message result)
{
    struct runner *runner = task->running.runner;
    AUTO_FREE char *end = describe_end(task, &result);
    AUTO_FREE char *why =
        task->was_stalled
            ? mem_printf("the worker '%s' waited for more input; " WORKERS_FLUSH_ADVICE,
                         workers_name(task->workers))
        : task->end == EXCHANGE_TOO_LONG ? mem_printf("the worker's answer is longer than 16 MiB")
                                         : mem_printf("%s before it answered", end);
    AUTO_FREE char *line = diagnostic_line("falcon-exec", why);
    if (task->timed_out_at != NEVER) {
        runner_mark_timed_out(&result);
        result.data = span_of(task->was_stalled ? line : "");
    } else if (task->end == EXCHANGE_TOO_LONG || !result.exit) {
        result = (struct message){.exit = STATUS_NO, .data = span_of(line)};
    } else {
        result.data = span_of(line);
    }
    result.cpu_ns = result.max_rss_bytes = 0; /* they cover all of the worker's tasks */
    result.time_ns = (uint64_t)runner_date(runner, task->started_at);
    result.run_ns = (uint64_t)(clock_now() - task->started_at);
    pass_errors_on(task);
    execution_end(runner->sessions, clock_now(), task->running.execution, &result);
    destroy(&task->running);
}

/* Sends the stderr as the job's, since this attempt's own output is not going to be printed. */
static void pass_errors_to_job(struct worker_task *task)
{
    workers_write(task->workers, buf_span(&task->answer.errors));
    task->answer.errors.size = 0;
}

static void report_death_at_start(struct worker_task *task, const struct worker *worker)
{
    pass_errors_to_job(task);
    AUTO_FREE char *end = describe_end(task, &worker->result);
    AUTO_FREE char *why = task->was_unread
                              ? mem_printf("%s at its start", end)
                              : mem_printf("%s, and has died %d times without ever answering", end,
                                           DEATHS_WITHOUT_ANSWER_MAX);
    if (worker->result.cause == CAUSE_NOT_STARTED)
        fail_to_start(task, (int)worker->result.exit, (unsigned)worker->result.flags,
                      worker->why.text);
    else
        fail_to_start(task, EXIT_CANNOT_RUN, MESSAGE_BAD_PROGRAM, why);
}

static void on_worker_wrote(struct worker *worker, struct span data)
{
    struct worker_task *task = worker->task;
    buf_add(&task->answer.errors, data);
    if (task->answer.errors.size >= HELD_ERRORS_MAX)
        pass_errors_to_job(task);
}

/* A worker that takes contexts is a library's, which reads exactly. */
static bool has_died_at_start(const struct worker_task *task)
{
    return task->was_unread ||
           (!task->context && workers_count_death(task->workers) >= DEATHS_WITHOUT_ANSWER_MAX);
}

/* A worker may exit between two tasks. The next then gets a new one, at no cost. */
static void on_worker_ended(struct worker *worker)
{
    struct worker_task *task = worker->task;
    bool has_answered = worker->exchange.has_answered;
    task->worker = NULL;
    workers_forget(worker);
    bool ended_itself = task->timed_out_at == NEVER && task->end != EXCHANGE_TOO_LONG &&
                        !(worker->result.flags & MESSAGE_INTERRUPTED);
    if (task->end == EXCHANGE_ANSWERED && task->ended_at < task->timed_out_at) {
        report_answer(task, clock_now());
    } else if (task->end == EXCHANGE_SURPLUS || task->end == EXCHANGE_MALFORMED ||
               task->running.task.lacked_thread) {
        pass_errors_to_job(task);
        decline(task);
    } else if (ended_itself && task->was_unread && has_answered) {
        pass_errors_to_job(task);
        start_on_loop(&task->running.task);
    } else if (ended_itself && worker->result.cause != CAUSE_OUT_OF_MEMORY &&
               has_died_at_start(task)) {
        report_death_at_start(task, worker);
    } else {
        report_failure(task, worker->result);
    }
}

/* The task ends only when its worker has, so that another attempt cannot run beside it. */
static void end_worker(struct worker_task *task)
{
    static const struct worker_observer observer = {on_worker_wrote, workers_may_write,
                                                    on_worker_ended};
    struct worker *worker = task->worker;
    stop_timeout(task);
    pool_unreserve(task->running.runner->pool, &task->running.task);
    task->was_unread = exchange_is_unread(&worker->exchange);
    if (task->end == EXCHANGE_SURPLUS || task->end == EXCHANGE_MALFORMED) {
        pass_errors_to_job(task);
        workers_fail(task->workers, task->end);
    }
    if (task->end != EXCHANGE_CLOSED)
        worker_terminate(worker, clock_now() + LEASE_GRACE);
    worker->task = task;
    worker_retire(worker, &observer);
}

static void resume(struct running *running)
{
    struct worker_task *task = (struct worker_task *)running;
    if (!task->is_paused)
        return;
    task->is_paused = false;
    task->worker->busy_since = task->started_at;
    timeout_pause(&task->timeout, false);
    pool_run(running->runner->pool, &running->task);
}

static void on_returned(struct pool_task *pooled, int64_t now)
{
    struct worker_task *task = (struct worker_task *)pooled;
    if (pooled->lacked_thread && !task->worker) {
        fail_to_start(task, EXIT_CANNOT_RUN, 0, "cannot make a thread for the worker");
    } else if (pooled->lacked_thread) {
        task->end = EXCHANGE_CLOSED;
        worker_terminate(task->worker, 0);
        end_worker(task);
    } else if (!task->worker) {
        if (pooled->has_slot)
            start_on_loop(pooled);
        else
            report_answer(task, now);
    } else if (task->end == EXCHANGE_HAS_ERRORS) {
        pass_errors_on(task);
        task->is_paused = true;
        task->worker->busy_since = 0; /* it may wait for the rest of its task, which is no stall */
        timeout_pause(&task->timeout, true);
        if (execution_may_write(task->running.execution))
            resume(&task->running);
    } else if (task->end == EXCHANGE_ANSWERED && !task->worker->is_terminated) {
        if (task->worker->allotment) /* no other slot could have a worker in its place */
            pool_release_as_last_choice(task->running.runner->pool, pooled);
        workers_put_back(task->workers, task->worker, task->ended_at);
        report_answer(task, now);
    } else {
        end_worker(task);
    }
}

/* A task is cancelled only with its whole session, whose workers are then killed. */
static const struct running_kind kind = {.discard = destroy, .cancel = resume, .resume = resume};

void worker_task_start(struct runner *runner, struct execution *execution, struct span input,
                       uint64_t context, int64_t timeout_ns)
{
    struct worker_task *task = runner_new_record(runner);
    *task = (struct worker_task){
        .running = {.task = {.start = timeout_ns || execution->needs ? start_on_loop : NULL,
                             .run = run,
                             .ran = on_returned},
                    .kind = &kind},
        .workers = workers_retain(runner, execution),
        .context = context_retain(
            context ? executor_workers_context(execution_workers(execution), context) : NULL),
        .timeout_ns = timeout_ns,
        .timed_out_at = NEVER,
        .long_input = input.size > sizeof task->short_input ? mem_check(malloc(input.size)) : NULL};
    char *room = task->long_input ? task->long_input : task->short_input;
    task->input =
        (struct span){input.size ? memcpy(room, input.data, input.size) : room, input.size};
    runner_add(runner, &task->running, execution);
}
