#include "sim/study/workers.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"

struct hand {
    pid_t pid;
    size_t job;
};

/* The first `count` of both arrays are at work. */
struct crew {
    const struct workers *workers;
    struct hand *hands;
    struct pollfd *pipes;
    size_t count;
};

/* It writes its product, or else the text of its error and exits with the status. */
static _Noreturn void be_worker(const struct workers *workers, size_t job, pid_t parent, int fd)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
        _exit(STATUS_SURROUNDINGS);
    /* Its progress would overwrite the caller's. */
    if (file_is_screen(STDERR_FILENO) && !freopen("/dev/null", "w", stderr))
        _exit(STATUS_SURROUNDINGS);
    struct buf out = {0};
    struct error error;
    bool done = workers->work(workers->context, job, &out, &error);
    bool written = file_write_all(fd, done ? buf_span(&out) : span_of(error.text));
    _exit(!done ? (int)error.status : written ? STATUS_DONE : STATUS_SURROUNDINGS);
}

static bool start(struct crew *crew, size_t job, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(error, "cannot start a worker");
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0)
        be_worker(crew->workers, job, parent, ends[1]);
    if (pid < 0) {
        error_errno(error, "cannot start a worker");
        file_close(&ends[0]);
    } else {
        crew->hands[crew->count] = (struct hand){pid, job};
        crew->pipes[crew->count++] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    }
    file_close(&ends[1]);
    return pid > 0;
}

/* Returns its wait status. The last one takes its place. */
static int dismiss(struct crew *crew, size_t index)
{
    int status = 0;
    file_close(&crew->pipes[index].fd);
    (void)TEMP_FAILURE_RETRY(waitpid(crew->hands[index].pid, &status, 0));
    crew->count--;
    crew->hands[index] = crew->hands[crew->count];
    crew->pipes[index] = crew->pipes[crew->count];
    return status;
}

static void explain(int status, struct span said, struct error *failure)
{
    static const char advice[] = "; if memory ran out, lower -j";
    if (WIFSIGNALED(status))
        error_system(failure, "the worker died of signal %d (%s)%s", WTERMSIG(status),
                     strsignal(WTERMSIG(status)), WTERMSIG(status) == SIGKILL ? advice : "");
    else if (!said.size || WEXITSTATUS(status) > STATUS_SURROUNDINGS)
        error_system(failure, "the worker exited with status %d%s", WEXITSTATUS(status), advice);
    else
        error_format(failure, (enum status)WEXITSTATUS(status), 0, "%.*s", (int)said.size,
                     said.data);
}

/* A worker writes only as it ends, so the rest of what it has begun to write comes at once. */
static bool collect(struct crew *crew, size_t index, struct error *error)
{
    struct buf product = {0};
    struct error failure;
    size_t job = crew->hands[index].job;
    bool heard = file_read_all(crew->pipes[index].fd, &product, NEVER) ||
                 error_errno(error, "cannot hear a worker");
    int status = dismiss(crew, index);
    if (status)
        explain(status, buf_span(&product), &failure);
    bool go_on = heard && crew->workers->take(crew->workers->context, job, buf_span(&product),
                                              status ? &failure : NULL, error);
    buf_free(&product);
    return go_on;
}

static bool await_one(struct crew *crew, struct error *error)
{
    if (poll(crew->pipes, crew->count, -1) < 0)
        return errno == EINTR || error_errno(error, "cannot wait for the workers");
    size_t index = 0;
    while (index + 1 < crew->count && !crew->pipes[index].revents)
        index++;
    return collect(crew, index, error);
}

bool workers_run(const struct workers *workers, struct error *error)
{
    size_t width = MIN(workers->width, workers->job_count);
    struct crew crew = {workers, mem_array(struct hand, width), mem_array(struct pollfd, width), 0};
    bool going = true;
    for (size_t next = 0; going && (next < workers->job_count || crew.count);) {
        /* Short of processes or descriptors, go on with fewer. */
        if (next < workers->job_count && crew.count < width && start(&crew, next, error))
            next++;
        else
            going = crew.count && await_one(&crew, error);
    }
    while (crew.count) {
        kill(crew.hands[0].pid, SIGKILL);
        dismiss(&crew, 0);
    }
    free(crew.hands);
    free(crew.pipes);
    return going;
}
