#include "a2a/opensm/child.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "a2a/opensm/sm_log.h"
#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"

/* The first byte of a message. The child's stderr is a socket that keeps messages apart, and
 * anything else that is written there, such as "out of memory", is logged as an error. */
enum kind { INFO = 1, COMPLAINT, FAILED, DONE };

enum { MESSAGE_MAX = 1500 };

static void send_message(enum kind kind, const char *text)
{
    char message[MESSAGE_MAX];
    snprintf(message, sizeof message, "%c%s", kind, text);
    file_write_all(STDERR_FILENO, span_of(message));
}

void child_tell(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = mem_vprintf(format, args);
    va_end(args);
    send_message(INFO, text);
}

void child_warn(void *context, const char *text)
{
    send_message(INFO, text);
}

void child_complain(const struct error *error, const char *consequence)
{
    AUTO_FREE char *text = mem_printf("%s; %s", error->text, consequence);
    send_message(COMPLAINT, text);
}

/* Signals that are sent to every process called opensm must not end a job, unless they end OpenSM
 * too. */
static void reset_signals(void)
{
    signal(SIGHUP, SIG_IGN);
    signal(SIGUSR1, SIG_IGN);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* When memory runs out, the kernel is to kill the job and not OpenSM. */
static void raise_oom_score(void)
{
    int fd = openat(AT_FDCWD, "/proc/self/oom_score_adj", O_WRONLY);
    file_write_all(fd, span_of("1000"));
    file_close(&fd);
}

/* A copy of OpenSM's descriptors would keep its port marked as that of a subnet manager. */
static bool keep_only(int messages, int result)
{
    result = result < 0 ? -1 : fcntl(result, F_DUPFD, STDERR_FILENO + 1);
    if (dup2(messages, STDERR_FILENO) < 0 ||
        dup2(result < 0 ? messages : result, STDOUT_FILENO) < 0)
        return false;
    file_close_from(STDERR_FILENO + 1);
    return true;
}

static _Noreturn void run_job(struct child_job job, pid_t parent, int messages, int result_fd)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent || !keep_only(messages, result_fd))
        _exit(STATUS_SURROUNDINGS);
    prctl(PR_SET_NAME, job.name);
    reset_signals();
    raise_oom_score();
    struct error error = {0};
    struct buf result = {0};
    bool done = job.run(job.context, &result, &error) &&
                (file_write_all(STDOUT_FILENO, buf_span(&result)) ||
                 error_errno(&error, "%s cannot pass on its result", job.name));
    send_message(done ? DONE : FAILED, done ? "" : error.text);
    _exit(STATUS_DONE);
}

static bool start(struct child *child, struct child_job job, int result_fd, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "cannot start %s", job.name);
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0)
        run_job(job, parent, ends[1], result_fd);
    if (pid > 0) {
        *child = (struct child){job.name, pid, ends[0], false};
    } else {
        error_errno(error, "cannot start %s", job.name);
        close(ends[0]);
    }
    close(ends[1]);
    return pid > 0;
}

bool child_start(struct child *child, struct child_job job, struct error *error)
{
    return start(child, job, -1, error);
}

/* Returns false once the child has ended, and at the deadline. */
static bool receive(struct child *child, int64_t deadline, char message[MESSAGE_MAX])
{
    if (!file_wait(child->messages, POLLIN, deadline))
        return false;
    ssize_t size = TEMP_FAILURE_RETRY(recv(child->messages, message, MESSAGE_MAX - 1, 0));
    child->has_ended = size <= 0;
    if (size > 0)
        message[size - (message[size - 1] == '\n')] = '\0';
    return size > 0;
}

bool child_listen(struct child *child, int64_t deadline, struct error *error)
{
    bool done = error_system(error, "%s ended early", child->name);
    char message[MESSAGE_MAX];
    while (receive(child, deadline, message)) {
        if (message[0] == DONE)
            done = true;
        else if (message[0] == FAILED)
            error_no(error, "%s", message + 1);
        else if (message[0] == INFO)
            sm_log_info(message + 1);
        else if (message[0] == COMPLAINT)
            sm_log_error("%s", message + 1);
        else
            sm_log_error("%s: %s", child->name, message);
    }
    if (child->has_ended)
        return done;
    kill(child->pid, SIGKILL);
    for (deadline = clock_now() + SECOND; receive(child, deadline, message);) {
    }
    return error_no(error, "%s took too long", child->name);
}

/* A child that is stuck in a file system outlives even SIGKILL, and is not waited for. */
void child_finish(struct child *child, struct error *error)
{
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child->pid, &status, child->has_ended ? 0 : WNOHANG));
    if (WIFSIGNALED(status) && error->status == STATUS_SURROUNDINGS)
        error_system(error, "%s was ended by signal %d (%s)", child->name, WTERMSIG(status),
                     strsignal(WTERMSIG(status)));
    file_close(&child->messages);
    child->pid = 0;
}

static bool map_result(int fd, struct span *result, struct error *error)
{
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    const char *data = size ? mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0) : NULL;
    if (data == MAP_FAILED)
        return error_errno(error, "cannot map %zu bytes", size);
    *result = (struct span){data, size};
    return true;
}

bool child_run(struct child_job job, int64_t limit_ns, struct span *result, struct error *error)
{
    int fd = memfd_create(job.name, MFD_CLOEXEC);
    if (fd < 0)
        return error_errno(error, "cannot start %s", job.name);
    struct child child = {0};
    bool done = start(&child, job, fd, error);
    if (done) {
        done = child_listen(&child, clock_now() + limit_ns, error);
        child_finish(&child, error);
    }
    done = done && map_result(fd, result, error);
    close(fd);
    return done;
}

void child_free_result(struct span *result)
{
    if (result->size)
        munmap((void *)result->data, result->size);
    *result = (struct span){0};
}
