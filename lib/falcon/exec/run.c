#include "falcon/exec/run.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/core/lease.h"
#include "falcon/exec/process.h"
#include "io/file.h"

#define POLL_PERIOD (10 * MILLISECOND)

/* Whoever signals a whole allocation or host reaches a task and its executor within this time. */
#define SIGNAL_SPREAD (250 * MILLISECOND)

enum { READ_SIZE = 64 * 1024 };

/* The run keeps the write end open until the process exits, so a task without output wakes the
 * executor once and not three times. */
struct pipe {
    struct run *run;
    int ends[2];
    struct loop_watch watch;
};

struct run {
    struct running running; /* first, so that a pointer to it can be cast */
    struct runner *runner;
    struct execution *execution;

    struct process *process; /* NULL once the result is known */
    bool exited;
    struct loop_watch exit_watch;
    struct pipe pipes[2];
    int64_t started_at;
    enum { RUNNING, TERMINATED, KILLED } state;
    struct timeout timeout;
    struct loop_timer timer;
    struct loop_timer next_poll;

    struct message result;
    struct error why; /* the reason, if it could not start */
    struct invocation cleanup;
};

static void close_pipe(struct pipe *pipe)
{
    loop_unwatch(pipe->run->runner->loop, &pipe->watch);
    file_close(&pipe->ends[0]);
    file_close(&pipe->ends[1]);
}

static void stop_watching(struct run *run)
{
    close_pipe(&run->pipes[0]);
    close_pipe(&run->pipes[1]);
    timeout_stop(&run->timeout);
    loop_stop_timer(&run->timer);
    loop_stop_timer(&run->next_poll);
}

static void destroy(struct run *run)
{
    watchdog_release(run->running.slot);
    run->runner->commands--;
    free(run);
}

static void send_result(struct run *run)
{
    if (run->result.cause == CAUSE_NOT_STARTED)
        execution_fail(run->runner->sessions, clock_now(), run->execution, (int)run->result.exit,
                       (unsigned)run->result.flags, run->why.text);
    else
        execution_end(run->runner->sessions, clock_now(), run->execution, &run->result);
    destroy(run);
}

static struct run *run_of_cleanup(struct invocation *cleanup)
{
    return (struct run *)((char *)cleanup - offsetof(struct run, cleanup));
}

static int remove_scratch(struct falcon_call *call)
{
    struct invocation *cleanup =
        (struct invocation *)((char *)call - offsetof(struct invocation, call));
    scratch_remove(&run_of_cleanup(cleanup)->running.slot->scratch);
    return 0;
}

static void on_cleaned(struct invocation *cleanup)
{
    struct run *run = run_of_cleanup(cleanup);
    scratch_remove(&run->running.slot->scratch); /* if there was no thread for it */
    send_result(run);
}

/* A large folder takes long to remove, so that is done on a thread. */
static void clean_up(struct run *run)
{
    static const struct falcon_function remover = {"scratch", remove_scratch, 0};
    if (!scratch_was_used(&run->running.slot->scratch)) {
        send_result(run);
        return;
    }
    invocation_prepare(&run->cleanup, &remover, span_of(""));
    run->cleanup.ended = on_cleaned;
    pool_start(run->runner->pool, &run->cleanup);
}

/* A shell, and many a program, turns the signal into its exit status. */
static bool looks_stopped(const struct message *result)
{
    uint64_t number = result->exit - EXIT_SIGNALED;
    return number == SIGTERM || number == SIGKILL || number == SIGINT || number == SIGHUP;
}

/* Returns whether a failure is due to a signal that also reached the executor. A draining
 * executor's tasks may still fail by themselves. So the failure must look like a signal, or have
 * come at the same time, or the signal must be known to have gone to every process. */
static bool was_interrupted(const struct run *run)
{
    const struct runner *runner = run->runner;
    if (run->running.slot->was_killed || watchdog_was_signalled() || loop_has_signal(runner->loop))
        return true;
    return runner->signalled_at &&
           (looks_stopped(&run->result) || clock_now() - runner->signalled_at < SIGNAL_SPREAD);
}

static void classify_failure(void *context)
{
    struct run *run = context;
    if (was_interrupted(run))
        run->result.flags |= MESSAGE_INTERRUPTED;
    clean_up(run);
}

static void finish(struct run *run)
{
    struct message *result = &run->result;
    process_finish(run->process, result, &run->why);
    run->process = NULL;
    stop_watching(run);
    result->run_ns = (uint64_t)(clock_now() - run->started_at);
    if (run->state != RUNNING) { /* it has failed, however it took the signal */
        result->cause = CAUSE_TIMED_OUT;
        result->signal = result->signal ? result->signal : SIGTERM;
        result->exit = EXIT_SIGNALED + result->signal;
    }
    if (!result->exit || result->cause == CAUSE_TIMED_OUT || result->cause == CAUSE_NOT_STARTED)
        clean_up(run);
    else if (looks_stopped(result) && !was_interrupted(run))
        loop_set_timer(run->runner->loop, &run->timer, clock_now() + SIGNAL_SPREAD,
                       classify_failure, run);
    else
        classify_failure(run);
}

/* After SIGKILL only a process outside the tree can hold a pipe, so the pipes are not waited for.
 * After SIGTERM the tree keeps its grace while any of it lives, which has to be polled. */
static void end_if_over(void *context)
{
    struct run *run = context;
    bool pipes_open = run->pipes[0].ends[0] >= 0 || run->pipes[1].ends[0] >= 0;
    if (!run->exited || (pipes_open && run->state != KILLED))
        return;
    if (run->state == TERMINATED && process_has_survivors(run->process))
        loop_set_timer(run->runner->loop, &run->next_poll, clock_now() + POLL_PERIOD, end_if_over,
                       run);
    else
        finish(run);
}

static void read_pipe(struct pipe *pipe)
{
    const struct run *run = pipe->run;
    if (pipe->ends[0] < 0)
        return;
    char data[READ_SIZE];
    ssize_t got = read(pipe->ends[0], data, sizeof data);
    if (got > 0)
        execution_write(run->execution, pipe == run->pipes ? STDOUT_FILENO : STDERR_FILENO,
                        (struct span){data, (size_t)got});
    else if (got == 0 || errno != EAGAIN)
        close_pipe(pipe);
}

static void on_output(void *context)
{
    struct pipe *pipe = context;
    struct run *run = pipe->run;
    if (run->timeout.expired)
        timeouts_discount_stop(&run->runner->timeouts);
    if (!execution_may_write(run->execution)) {
        loop_unwatch(run->runner->loop, &pipe->watch);
        timeout_pause(&run->timeout, true);
        return;
    }
    read_pipe(pipe);
    end_if_over(run);
}

static void note_exit(struct run *run)
{
    loop_unwatch(run->runner->loop, &run->exit_watch);
    run->exited = true;
    for (size_t i = 0; i < ARRAY_LENGTH(run->pipes); i++) {
        file_close(&run->pipes[i].ends[1]);
        read_pipe(&run->pipes[i]);
    }
}

static void on_process_exit(void *context)
{
    note_exit(context);
    end_if_over(context);
}

static void resume(struct running *running)
{
    struct run *run = (struct run *)running;
    timeout_pause(&run->timeout, false);
    for (struct pipe *pipe = run->pipes; pipe < run->pipes + ARRAY_LENGTH(run->pipes); pipe++)
        if (pipe->ends[0] >= 0)
            loop_watch(run->runner->loop, &pipe->watch, pipe->ends[0], EPOLLIN, on_output, pipe);
}

static void kill_tree(void *context)
{
    struct run *run = context;
    run->state = KILLED;
    process_signal(run->process, SIGKILL);
    end_if_over(run);
}

static void terminate_tree(struct run *run, int64_t kill_at)
{
    run->state = TERMINATED;
    timeout_stop(&run->timeout);
    process_signal(run->process, kill_at > clock_now() ? SIGTERM : SIGKILL);
    loop_set_timer(run->runner->loop, &run->timer, kill_at, kill_tree, run);
}

static void cancel(struct running *running)
{
    struct run *run = (struct run *)running;
    if (!run->process)
        return;
    resume(running);
    if (run->state == RUNNING)
        terminate_tree(run, clock_min(clock_now(), run->execution->lease_end) + LEASE_GRACE);
}

static bool has_event(int fd, short event)
{
    struct pollfd state = {fd, event, 0};
    return poll(&state, 1, 0) > 0 && state.revents & event;
}

static bool has_full_pipe(void *context)
{
    const struct run *run = context;
    bool is_full = false;
    for (size_t i = 0; i < ARRAY_LENGTH(run->pipes); i++)
        is_full |= run->pipes[i].ends[1] >= 0 && !has_event(run->pipes[i].ends[1], POLLOUT);
    return is_full;
}

/* The task may have ended, with the events that say so still to be handled. */
static void on_timeout(void *context)
{
    struct run *run = context;
    if (!run->exited && process_has_exited(run->process))
        note_exit(run);
    bool is_over = run->exited;
    for (size_t i = 0; i < ARRAY_LENGTH(run->pipes); i++)
        is_over &= run->pipes[i].ends[0] < 0 || has_event(run->pipes[i].ends[0], POLLHUP);
    if (is_over)
        end_if_over(run);
    else
        terminate_tree(run, clock_now() + LEASE_GRACE);
}

static bool open_pipes(struct run *run)
{
    for (size_t i = 0; i < ARRAY_LENGTH(run->pipes); i++)
        if (pipe2(run->pipes[i].ends, O_CLOEXEC) < 0 ||
            fcntl(run->pipes[i].ends[0], F_SETFL, O_NONBLOCK) < 0)
            return error_errno(&run->why, "cannot make a pipe");
    return true;
}

/* Later variables override earlier ones: the node's, the job's, Falcon's, and the task's own. PWD
 * is set for a task that has its own directory. */
static void make_environment(const struct run *run, const struct message *job,
                             const struct message *grant, struct buf *out)
{
    struct watchdog_slot *slot = run->running.slot;
    char scratch[PATH_MAX];
    scratch_open(&slot->scratch, scratch);
    AUTO(buf_free) struct buf changes = {0};
    buf_add(&changes, job->env);
    buf_printf(&changes, "FALCON_TASK=%" PRIu64 "%cFALCON_ATTEMPT=%" PRIu64 "%cFALCON_NODE=%s%c",
               grant->serial, 0, grant->attempt, 0, run->runner->node, 0);
    buf_printf(&changes, "FALCON_SLOT=%zu%cFALCON_CPUS=1%cFALCON_SCRATCH=%s%c",
               watchdog_slot_number(slot), 0, 0, scratch, 0);
    if (grant->cwd.size)
        buf_printf(&changes, "PWD=%.*s%c", (int)grant->cwd.size, grant->cwd.data, 0);
    buf_add(&changes, grant->env);
    words_merge_environment(out, buf_span(&run->runner->node_environment), buf_span(&changes));
}

/* While other tasks run here, the lack of a process or a descriptor is likely to pass. */
static void fail_to_start(struct run *run)
{
    stop_watching(run);
    if (run->runner->commands > 1) {
        execution_decline(run->runner->sessions, clock_now(), run->execution);
        destroy(run);
        return;
    }
    run->result = (struct message){.cause = CAUSE_NOT_STARTED, .exit = EXIT_CANNOT_RUN};
    send_result(run);
}

void run_start(struct runner *runner, struct execution *execution, const struct message *job,
               const struct message *grant)
{
    struct run *run = mem_new(struct run);
    run->running = (struct running){watchdog_take(execution->lease_end, false), cancel, resume};
    run->runner = runner;
    run->execution = execution;
    run->started_at = clock_now();
    run->pipes[0] = run->pipes[1] = (struct pipe){.run = run, .ends = {-1, -1}};
    execution->handle = run;
    runner->commands++;
    if (open_pipes(run)) {
        struct process_plan plan = {
            job, grant, {0}, {run->pipes[0].ends[1], run->pipes[1].ends[1]}, run->running.slot};
        make_environment(run, job, grant, &plan.environment);
        run->process = process_start(&plan, &run->why);
    }
    if (!run->process) {
        fail_to_start(run);
        return;
    }
    loop_watch(runner->loop, &run->exit_watch, process_fd(run->process), EPOLLIN, on_process_exit,
               run);
    resume(&run->running);
    if (grant->duration_ns) {
        run->timeout =
            (struct timeout){.expired = on_timeout, .is_waiting = has_full_pipe, .context = run};
        timeouts_start(&runner->timeouts, &run->timeout, clock_now() + (int64_t)grant->duration_ns);
    }
}
