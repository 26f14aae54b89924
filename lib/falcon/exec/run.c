#include "falcon/exec/run.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"
#include "falcon/exec/process.h"
#include "falcon/proto/complaint.h"

/* From SIGTERM to SIGKILL: time to remove a temporary file, yet Ctrl-C feels prompt. */
#define GRACE SECOND
#define LOOK_PERIOD (10 * MILLISECOND)

enum { READ_SIZE = 64 * 1024, BACKLOG_MAX = 256 * 1024 };

/* The run holds the write end too until the process exits, so a silent task wakes the executor
 * once and not three times. */
struct pipe {
    struct run *run;
    int ends[2];
    struct loop_watch watch;
};

struct run {
    struct loop *loop;
    struct stream *stream; /* NULL once cancelled */
    uint64_t serial;
    loop_callback *ended;
    void *context;

    struct process *process;
    bool exited;
    struct loop_watch exit_watch;
    struct pipe pipes[2];
    int64_t started_at;
    enum { RUNNING, TERMINATED, KILLED } state;
    struct loop_timer timer;
    struct loop_timer next_look;
};

static void send_output(const struct run *run, int fd, struct span data)
{
    if (run->stream)
        message_send(run->stream, &(struct message){.type = MESSAGE_OUTPUT,
                                                    .serial = run->serial,
                                                    .fd = (uint64_t)fd,
                                                    .data = data});
}

/* A task that could not start says why on its stderr, as it would under a shell. */
static void send_result(const struct run *run, struct message result, const struct error *why)
{
    if (result.cause == CAUSE_NOT_STARTED) {
        char *complaint = complaint_line(why->text);
        send_output(run, STDERR_FILENO, span_of(complaint));
        free(complaint);
    }
    result.type = MESSAGE_RESULT;
    result.serial = run->serial;
    result.run_ns = (uint64_t)(clock_now() - run->started_at);
    if (run->stream)
        message_send(run->stream, &result);
}

static void close_pipe(struct pipe *pipe)
{
    loop_unwatch(pipe->run->loop, &pipe->watch);
    file_close(&pipe->ends[0]);
    file_close(&pipe->ends[1]);
}

static void destroy(struct run *run)
{
    close_pipe(&run->pipes[0]);
    close_pipe(&run->pipes[1]);
    loop_stop_timer(&run->timer);
    loop_stop_timer(&run->next_look);
    free(run);
}

static loop_callback end_if_over;

/* A tree that was told to end keeps its grace while any of it lives. No event tells when that
 * ends. */
static bool still_tidying(struct run *run)
{
    if (run->state != TERMINATED || !process_tree_lives(run->process))
        return false;
    loop_set_timer(run->loop, &run->next_look, clock_now() + LOOK_PERIOD, end_if_over, run);
    return true;
}

/* After SIGKILL, a pipe can be held only from outside the tree, and is not waited for. */
static void end_if_over(void *context)
{
    struct run *run = context;
    bool pipes_open = run->pipes[0].ends[0] >= 0 || run->pipes[1].ends[0] >= 0;
    if (!run->exited || (pipes_open && run->state != KILLED) || still_tidying(run))
        return;
    struct message result = {0};
    struct error why;
    process_finish(run->process, &result, &why);
    /* It has failed, however it took the signal. A cancelled run sends nothing. */
    if (run->state != RUNNING) {
        result.cause = CAUSE_TIMED_OUT;
        result.signal = result.signal ? result.signal : SIGTERM;
        result.exit = PROCESS_SIGNALED + result.signal;
    }
    send_result(run, result, &why);

    loop_callback *ended = run->ended;
    void *owner = run->context;
    destroy(run);
    ended(owner);
}

static void read_pipe(struct pipe *pipe)
{
    struct run *run = pipe->run;
    if (pipe->ends[0] < 0)
        return;
    char data[READ_SIZE];
    ssize_t got = read(pipe->ends[0], data, sizeof data);
    if (got > 0)
        send_output(run, pipe == run->pipes ? STDOUT_FILENO : STDERR_FILENO,
                    (struct span){data, (size_t)got});
    else if (got == 0 || errno != EAGAIN)
        close_pipe(pipe);
}

static void on_output(void *context)
{
    struct pipe *pipe = context;
    struct run *run = pipe->run;
    if (run->stream && stream_backlog(run->stream) > BACKLOG_MAX) {
        loop_unwatch(run->loop, &pipe->watch);
        return;
    }
    read_pipe(pipe);
    end_if_over(run);
}

static void on_process_exit(void *context)
{
    struct run *run = context;
    loop_unwatch(run->loop, &run->exit_watch);
    run->exited = true;
    for (size_t i = 0; i < ARRAY_LENGTH(run->pipes); i++) {
        file_close(&run->pipes[i].ends[1]);
        read_pipe(&run->pipes[i]);
    }
    end_if_over(run);
}

void run_resume(struct run *run)
{
    for (struct pipe *pipe = run->pipes; pipe < run->pipes + ARRAY_LENGTH(run->pipes); pipe++)
        if (pipe->ends[0] >= 0)
            loop_watch(run->loop, &pipe->watch, pipe->ends[0], EPOLLIN, on_output, pipe);
}

static void kill_tree(void *context)
{
    struct run *run = context;
    run->state = KILLED;
    process_signal(run->process, SIGKILL);
    end_if_over(run);
}

static void terminate_tree(void *context)
{
    struct run *run = context;
    run->state = TERMINATED;
    process_signal(run->process, SIGTERM);
    loop_set_timer(run->loop, &run->timer, clock_now() + GRACE, kill_tree, run);
}

void run_cancel(struct run *run)
{
    run->stream = NULL;
    run_resume(run);
    if (run->state == RUNNING)
        terminate_tree(run);
}

static bool open_pipes(struct run *run, struct error *error)
{
    for (size_t i = 0; i < ARRAY_LENGTH(run->pipes); i++)
        if (pipe2(run->pipes[i].ends, O_CLOEXEC) < 0 ||
            fcntl(run->pipes[i].ends[0], F_SETFL, O_NONBLOCK) < 0)
            return error_errno(error, "cannot make a pipe");
    return true;
}

struct run *run_start(struct loop *loop, struct stream *stream, const struct message *job,
                      const struct message *grant, loop_callback *ended, void *context)
{
    struct run *run = mem_new(struct run);
    *run = (struct run){.loop = loop,
                        .stream = stream,
                        .serial = grant->serial,
                        .ended = ended,
                        .context = context,
                        .started_at = clock_now(),
                        .pipes = {{.run = run, .ends = {-1, -1}}, {.run = run, .ends = {-1, -1}}}};
    struct error error;
    if (open_pipes(run, &error))
        run->process =
            process_start(job, grant, run->pipes[0].ends[1], run->pipes[1].ends[1], &error);
    if (!run->process) {
        send_result(run, (struct message){.cause = CAUSE_NOT_STARTED, .exit = PROCESS_CANNOT_RUN},
                    &error);
        destroy(run);
        return NULL;
    }
    loop_watch(loop, &run->exit_watch, process_fd(run->process), EPOLLIN, on_process_exit, run);
    run_resume(run);
    if (grant->timeout_ns)
        loop_set_timer(loop, &run->timer, run->started_at + (int64_t)grant->timeout_ns,
                       terminate_tree, run);
    return run;
}
