#include "falcon/exec/run.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/program.h"
#include "base/words.h"
#include "falcon/exec/process.h"

/* From SIGTERM to SIGKILL: time to remove a temporary file, yet Ctrl-C feels prompt. */
#define GRACE SECOND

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

    pid_t pid; /* reaped last, so that it names this process group for as long as the run lasts */
    int pidfd; /* -1 once the process has exited */
    struct loop_watch exit_watch;
    struct pipe pipes[2];
    int64_t started_at;
    enum { RUNNING, TERMINATED, KILLED } state;
    struct loop_timer timer;
};

static void send_output(const struct run *run, int fd, struct span data)
{
    if (run->stream)
        message_send(run->stream, &(struct message){.type = MESSAGE_OUTPUT,
                                                    .serial = run->serial,
                                                    .fd = (uint64_t)fd,
                                                    .data = data});
}

static void send_result(const struct run *run, enum message_cause cause, int exit_status,
                        int signal_number)
{
    if (run->stream)
        message_send(run->stream,
                     &(struct message){.type = MESSAGE_RESULT,
                                       .serial = run->serial,
                                       .cause = cause,
                                       .exit = (uint64_t)exit_status,
                                       .signal = (uint64_t)signal_number,
                                       .run_ns = (uint64_t)(clock_now() - run->started_at)});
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
    free(run);
}

/* After SIGKILL only a process that has left the group can hold a pipe, and it is not waited for.
 */
static void end_if_over(struct run *run)
{
    bool pipes_open = run->pipes[0].ends[0] >= 0 || run->pipes[1].ends[0] >= 0;
    if (run->pidfd >= 0 || (pipes_open && run->state != KILLED))
        return;
    if (run->state != RUNNING)
        kill(-run->pid, SIGKILL);
    int status = 0;
    waitpid(run->pid, &status, 0);
    int signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    enum message_cause cause = signal_number ? CAUSE_SIGNALED : CAUSE_EXITED;
    if (run->state != RUNNING) {
        cause = CAUSE_TIMED_OUT; /* a cancelled run sends nothing */
        signal_number = signal_number ? signal_number : SIGTERM;
    }
    send_result(run, cause, signal_number ? 128 + signal_number : WEXITSTATUS(status),
                signal_number);

    loop_callback *ended = run->ended;
    void *context = run->context;
    destroy(run);
    ended(context);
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
    file_close(&run->pidfd);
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

static void kill_group(void *context)
{
    struct run *run = context;
    run->state = KILLED;
    kill(-run->pid, SIGKILL);
    if (run->pidfd >= 0)
        kill(run->pid, SIGKILL); /* in case it has joined another group */
    end_if_over(run);
}

static void terminate_group(void *context)
{
    struct run *run = context;
    run->state = TERMINATED;
    kill(-run->pid, SIGTERM);
    loop_set_timer(run->loop, &run->timer, clock_now() + GRACE, kill_group, run);
}

void run_cancel(struct run *run)
{
    run->stream = NULL;
    run_resume(run);
    if (run->state == RUNNING)
        terminate_group(run);
}

static bool open_pipes(struct run *run, struct error *error)
{
    for (size_t i = 0; i < ARRAY_LENGTH(run->pipes); i++)
        if (pipe2(run->pipes[i].ends, O_CLOEXEC) < 0 ||
            fcntl(run->pipes[i].ends[0], F_SETFL, O_NONBLOCK) < 0)
            return error_errno(error, "cannot make a pipe");
    return true;
}

static pid_t start_process(const struct run *run, const struct message *job,
                           const struct message *grant, int *exit_status, struct error *error)
{
    struct buf merged = {0};
    if (grant->env.size)
        words_merge_environment(&merged, job->env, grant->env);
    struct span cwd = grant->cwd.size ? grant->cwd : job->cwd;
    char *directory = mem_strndup(cwd.data, cwd.size);
    struct process_setup setup = {
        .argv = words_vector(grant->argv),
        .environment = words_vector(grant->env.size ? buf_span(&merged) : job->env),
        .directory = directory,
        .umask = (mode_t)job->umask,
        .outputs = {run->pipes[0].ends[1], run->pipes[1].ends[1]},
    };
    pid_t pid = process_start(&setup, exit_status, error);
    free(setup.argv);
    free(setup.environment);
    free(directory);
    buf_free(&merged);
    return pid;
}

static bool watch_process(struct run *run, struct error *error)
{
    run->pidfd = pidfd_open(run->pid, 0);
    if (run->pidfd < 0) {
        error_errno(error, "cannot watch a process");
        kill(-run->pid, SIGKILL);
        waitpid(run->pid, NULL, 0);
        return false;
    }
    loop_watch(run->loop, &run->exit_watch, run->pidfd, EPOLLIN, on_process_exit, run);
    run_resume(run);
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
    int exit_status = PROCESS_CANNOT_RUN;
    run->pid = open_pipes(run, &error) ? start_process(run, job, grant, &exit_status, &error) : -1;
    if (run->pid > 0 && watch_process(run, &error)) {
        if (grant->timeout_ns)
            loop_set_timer(loop, &run->timer, run->started_at + (int64_t)grant->timeout_ns,
                           terminate_group, run);
        return run;
    }
    char *complaint = mem_printf("%s: %s\n", program_name(), error.text);
    send_output(run, STDERR_FILENO, span_of(complaint));
    send_result(run, CAUSE_NOT_STARTED, exit_status, 0);
    free(complaint);
    destroy(run);
    return NULL;
}
