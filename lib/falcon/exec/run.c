#include "falcon/exec/run.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/mem.h"
#include "falcon/core/lease.h"
#include "falcon/exec/process.h"
#include "falcon/exec/stdin_block.h"
#include "falcon/exec/variables.h"
#include "falcon/exec/workers.h"
#include "falcon/proto/diagnostic.h"
#include "io/file.h"

#define POLL_PERIOD (10 * MILLISECOND)

/* The memory of a cgroup is sampled more rarely as its task grows older, down to this rate. */
#define SAMPLE_PERIOD_MAX (250 * MILLISECOND)

/* A task that writes line by line would wake the executor for each line. So after small reads in
 * quick succession, its output is left to collect in the pipe for this long. If that fills the
 * pipe, the task is held up, and it is not tried again for a while. */
#define COALESCE_PERIOD MILLISECOND
#define COALESCE_BACKOFF (100 * MILLISECOND)

enum { READ_SIZE = 64 * 1024, SMALL_READ_SIZE = 4096 };

/* The run keeps the write end open until the process exits, so a task without output wakes the
 * executor once and not three times. */
struct pipe {
    struct run *run;
    int ends[2];
    struct loop_watch watch;
    int64_t read_at;
    int64_t backoff_end;
    struct loop_timer coalescing; /* while it runs, the pipe is not watched */
};

struct run {
    struct running running; /* first, so that a pointer to it can be cast */
    const struct message *job;
    struct message grant;
    struct buf texts; /* what `grant` points to */
    bool has_waited;  /* for a slot, so its submitter does not know when it started */
    bool is_cancelled;
    struct stdin_block *block;   /* NULL if it has none */
    bool awaits_block;           /* it has a slot, and lacks only the rest of that */
    struct allotment *allotment; /* NULL unless it is sized */
    struct loop_timer next_sample;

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
};

static void close_pipe(struct pipe *pipe)
{
    loop_unwatch(pipe->run->running.runner->loop, &pipe->watch);
    loop_stop_timer(&pipe->coalescing);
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
    loop_stop_timer(&run->next_sample);
    allotment_release(&run->allotment);
    stdin_block_destroy(run->block);
    run->block = NULL;
}

static void discard(struct running *running)
{
    struct run *run = (struct run *)running;
    stdin_block_destroy(run->block);
    buf_free(&run->texts);
    free(run);
}

static void destroy(struct run *run)
{
    pool_release(run->running.runner->pool, &run->running.task);
    if (run->running.slot)
        watchdog_release(run->running.slot);
    run->running.runner->commands--;
    discard(&run->running);
}

static void send_result(struct run *run)
{
    if (run->result.cause == CAUSE_NOT_STARTED)
        execution_fail(run->running.runner->sessions, clock_now(), run->running.execution,
                       (int)run->result.exit, (unsigned)run->result.flags, run->why.text);
    else
        execution_end(run->running.runner->sessions, clock_now(), run->running.execution,
                      &run->result);
    destroy(run);
}

/* A large folder takes long to remove, so that is done on a thread. */
static bool remove_scratch(struct pool_task *task)
{
    scratch_remove(&((struct run *)task)->running.slot->scratch);
    return false;
}

static void on_cleaned(struct pool_task *task, int64_t now)
{
    if (task->lacked_thread)
        remove_scratch(task);
    send_result((struct run *)task);
}

static void clean_up(struct run *run)
{
    if (scratch_was_used(&run->running.slot->scratch))
        pool_run(run->running.runner->pool, &run->running.task);
    else
        send_result(run);
}

static void classify_failure(void *context)
{
    struct run *run = context;
    if (runner_was_interrupted(run->running.runner, run->running.slot, &run->result))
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
    if (run->state != RUNNING)
        runner_mark_timed_out(result);
    if (!result->exit || (result->cause != CAUSE_EXITED && result->cause != CAUSE_SIGNALED)) {
        clean_up(run);
        return;
    }
    int64_t delay = runner_signal_delay(run->running.runner, run->running.slot, result);
    if (delay)
        loop_set_timer(run->running.runner->loop, &run->timer, clock_now() + delay,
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
        loop_set_timer(run->running.runner->loop, &run->next_poll, clock_now() + POLL_PERIOD,
                       end_if_over, run);
    else
        finish(run);
}

static bool has_event(int fd, short event)
{
    struct pollfd state = {fd, event, 0};
    return poll(&state, 1, 0) > 0 && state.revents & event;
}

static bool is_full(const struct pipe *pipe)
{
    return pipe->ends[1] >= 0 && !has_event(pipe->ends[1], POLLOUT);
}

static loop_callback on_output;

static void watch_pipe(struct pipe *pipe)
{
    loop_stop_timer(&pipe->coalescing);
    if (pipe->ends[0] >= 0)
        loop_watch(pipe->run->running.runner->loop, &pipe->watch, pipe->ends[0], EPOLLIN, on_output,
                   pipe);
}

static void end_coalescing(void *context)
{
    struct pipe *pipe = context;
    if (is_full(pipe))
        pipe->backoff_end = clock_now() + COALESCE_BACKOFF;
    watch_pipe(pipe);
}

static void coalesce_small_writes(struct pipe *pipe)
{
    struct loop *loop = pipe->run->running.runner->loop;
    int64_t now = clock_now();
    if (now - pipe->read_at < 2 * COALESCE_PERIOD && now >= pipe->backoff_end) {
        loop_unwatch(loop, &pipe->watch);
        loop_set_timer(loop, &pipe->coalescing, now + COALESCE_PERIOD, end_coalescing, pipe);
    }
    pipe->read_at = now;
}

static void read_pipe(struct pipe *pipe)
{
    const struct run *run = pipe->run;
    if (pipe->ends[0] < 0)
        return;
    char data[READ_SIZE];
    ssize_t got = read(pipe->ends[0], data, sizeof data);
    if (got > 0)
        execution_write(run->running.execution, pipe == run->pipes ? STDOUT_FILENO : STDERR_FILENO,
                        (struct span){data, (size_t)got});
    else if (got == 0 || errno != EAGAIN)
        close_pipe(pipe);
    if (got > 0 && got < SMALL_READ_SIZE && !run->exited)
        coalesce_small_writes(pipe);
}

static void on_output(void *context)
{
    struct pipe *pipe = context;
    struct run *run = pipe->run;
    if (run->timeout.expired)
        timeouts_discount_stop(&run->running.runner->timeouts);
    if (!execution_may_write(run->running.execution)) {
        loop_unwatch(run->running.runner->loop, &pipe->watch);
        timeout_pause(&run->timeout, true);
        return;
    }
    read_pipe(pipe);
    end_if_over(run);
}

static void note_exit(struct run *run)
{
    loop_unwatch(run->running.runner->loop, &run->exit_watch);
    run->exited = true;
    for (size_t i = 0; i < ARRAY_LENGTH(run->pipes); i++) {
        file_close(&run->pipes[i].ends[1]);
        if (run->pipes[i].coalescing.callback)
            watch_pipe(&run->pipes[i]);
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
        watch_pipe(pipe);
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
    loop_set_timer(run->running.runner->loop, &run->timer, kill_at, kill_tree, run);
}

static loop_callback start_when_allotted;

/* The run goes on from the loop, as the core must not be called back now. */
static void stop_awaiting_block(struct run *run)
{
    if (run->awaits_block)
        loop_set_timer(run->running.runner->loop, &run->next_poll, 0, start_when_allotted, run);
    run->awaits_block = false;
}

void run_add_input(struct running *running, struct span bytes)
{
    struct run *run = (struct run *)running;
    if (!run->block) /* it has failed to start */
        return;
    stdin_block_add(run->block, bytes);
    if (!stdin_block_is_due(run->block))
        stop_awaiting_block(run);
}

static void cancel(struct running *running)
{
    struct run *run = (struct run *)running;
    run->is_cancelled = true;
    stop_awaiting_block(run);
    if (!run->process)
        return;
    resume(running);
    if (run->state == RUNNING)
        terminate_tree(run,
                       clock_min(clock_now(), run->running.execution->lease_end) + LEASE_GRACE);
}

static bool has_full_pipe(void *context)
{
    const struct run *run = context;
    return is_full(&run->pipes[0]) || is_full(&run->pipes[1]);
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

/* PWD is set for a task that has its own directory. */
static void make_environment(const struct run *run, struct buf *out)
{
    const struct message *grant = &run->grant;
    AUTO(buf_free) struct buf own = {0};
    buf_printf(&own, "FALCON_TASK=%" PRIu64 "%cFALCON_ATTEMPT=%" PRIu64 "%c", grant->serial, 0,
               grant->attempt, 0);
    if (grant->cwd.size)
        buf_printf(&own, "PWD=%.*s%c", (int)grant->cwd.size, grant->cwd.data, 0);
    buf_add(&own, grant->env);
    const struct variables_plan plan = {.job = run->job,
                                        .slot = run->running.task.slot,
                                        .scratch = &run->running.slot->scratch,
                                        .own = buf_span(&own),
                                        .allotment = run->allotment,
                                        .is_job_sized = grant->flags & MESSAGE_JOB_SIZED};
    AUTO(buf_free) struct buf warning = {0};
    variables_make(run->running.runner, &plan, out, &warning);
    if (warning.size)
        execution_write(run->running.execution, STDERR_FILENO, buf_span(&warning));
}

/* The command is killed, as it would take the end of its pipe for the end of its block. */
static void on_block_lost(void *context, const struct error *error)
{
    struct run *run = context;
    AUTO_FREE char *line = diagnostic_line("falcon-exec", error->text);
    execution_write(run->running.execution, STDERR_FILENO, span_of(line));
    process_signal(run->process, SIGKILL);
}

static bool open_input(struct run *run, int *fd)
{
    if (run->block)
        *fd =
            stdin_block_open(run->block, run->running.runner->slots, on_block_lost, run, &run->why);
    return !run->block || *fd >= 0;
}

static void decline(struct run *run)
{
    execution_decline(run->running.runner->sessions, clock_now(), run->running.execution);
    destroy(run);
}

/* While other tasks run here, the lack of a process or a descriptor is likely to pass. */
static void fail_to_start(struct run *run)
{
    stop_watching(run);
    if (run->running.runner->commands > 1) {
        decline(run);
        return;
    }
    run->result = (struct message){.cause = CAUSE_NOT_STARTED, .exit = EXIT_CANNOT_RUN};
    send_result(run);
}

static void sample_memory(void *context)
{
    struct run *run = context;
    task_cgroup_sample(&run->allotment->cgroup);
    int64_t now = clock_now();
    int64_t period = clock_min(POLL_PERIOD + (now - run->started_at) / 16, SAMPLE_PERIOD_MAX);
    loop_set_timer(run->running.runner->loop, &run->next_sample, now + period, sample_memory, run);
}

static void start_process(struct run *run)
{
    struct runner *runner = run->running.runner;
    run->running.slot = watchdog_take(run->running.execution->lease_end, false);
    run->started_at = clock_now();
    if (run->has_waited)
        run->result.time_ns = (uint64_t)runner_date(runner, run->started_at);
    AUTO(file_close) int input = -1;
    if (open_pipes(run) && open_input(run, &input)) {
        struct process_plan plan = {.job = run->job,
                                    .grant = &run->grant,
                                    .input = input,
                                    .outputs = {run->pipes[0].ends[1], run->pipes[1].ends[1]},
                                    .slot = run->running.slot,
                                    .slot_number = run->running.task.slot,
                                    .allotment = run->allotment};
        make_environment(run, &plan.environment);
        run->process = process_start(&plan, &run->why);
    }
    if (!run->process) {
        fail_to_start(run);
        return;
    }
    loop_watch(runner->loop, &run->exit_watch, process_fd(run->process), EPOLLIN, on_process_exit,
               run);
    resume(&run->running);
    if (run->allotment && run->allotment->cgroup.path)
        loop_set_timer(runner->loop, &run->next_sample, run->started_at + POLL_PERIOD,
                       sample_memory, run);
    if (run->grant.duration_ns) {
        run->timeout =
            (struct timeout){.expired = on_timeout, .is_waiting = has_full_pipe, .context = run};
        timeouts_start(&runner->timeouts, &run->timeout,
                       clock_now() + (int64_t)run->grant.duration_ns);
    }
}

static void start_when_allotted(void *context)
{
    struct run *run = context;
    struct runner *runner = run->running.runner;
    enum binding_outcome outcome =
        run->is_cancelled ? BINDING_LOCKED
                          : workers_allot(runner, run->running.execution->needs, &run->allotment);
    if (outcome == BINDING_TAKEN) {
        start_process(run);
    } else if (outcome == BINDING_LOCKED) {
        decline(run);
    } else {
        run->has_waited = true;
        loop_set_timer(runner->loop, &run->next_poll, clock_now() + POLL_PERIOD,
                       start_when_allotted, run);
    }
}

static void start(struct pool_task *task)
{
    struct run *run = (struct run *)task;
    run->running.runner->commands++;
    workers_displace(run->running.runner, task->slot, NULL);
    run->awaits_block = run->block && stdin_block_is_due(run->block);
    run->has_waited |= run->awaits_block;
    if (!run->awaits_block)
        start_when_allotted(run);
}

/* The grant's bytes last only as long as the call that brings them. */
static void copy_grant(struct run *run, const struct message *grant)
{
    run->grant = *grant;
    struct span *texts[] = {&run->grant.argv, &run->grant.cwd,  &run->grant.env,
                            &run->grant.name, &run->grant.data, &run->grant.slot_marks};
    buf_reserve(&run->texts, grant->argv.size + grant->cwd.size + grant->env.size +
                                 grant->name.size + grant->data.size + grant->slot_marks.size);
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        const char *copy = run->texts.data + run->texts.size;
        buf_add(&run->texts, *texts[i]);
        texts[i]->data = copy;
    }
}

void run_start(struct runner *runner, struct execution *execution, const struct message *job,
               const struct message *grant)
{
    static const struct running_kind kind = {discard, cancel, resume};
    struct run *run = mem_new(struct run);
    run->running = (struct running){
        .task = {.start = start, .run = remove_scratch, .ran = on_cleaned}, .kind = &kind};
    run->job = job;
    copy_grant(run, grant);
    run->block = grant->number ? stdin_block_create(runner->loop, &run->grant) : NULL;
    run->has_waited = !pool_has_free_slot(runner->pool);
    run->pipes[0] = run->pipes[1] = (struct pipe){.run = run, .ends = {-1, -1}};
    runner_add(runner, &run->running, execution);
}
