#include "study/workers.h"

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

struct worker {
    pid_t pid;
    size_t job;
};

/* The first `count` elements of both arrays are running workers. */
struct pool {
    const struct workers *workers;
    struct worker *running;
    struct pollfd *pipes;
    size_t count;
};

/* Writes the job's output to `fd`, or else the text of its error, and exits with the status. */
static _Noreturn void run_worker(const struct workers *workers, size_t job, pid_t parent, int fd)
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

static bool start(struct pool *pool, size_t job, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(error, "cannot start a worker");
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0)
        run_worker(pool->workers, job, parent, ends[1]);
    if (pid < 0) {
        error_errno(error, "cannot start a worker");
        file_close(&ends[0]);
    } else {
        pool->running[pool->count] = (struct worker){pid, job};
        pool->pipes[pool->count++] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    }
    file_close(&ends[1]);
    return pid > 0;
}

/* Returns a worker's wait status. The last worker takes its place in the pool. */
static int reap(struct pool *pool, size_t index)
{
    int status = 0;
    file_close(&pool->pipes[index].fd);
    (void)TEMP_FAILURE_RETRY(waitpid(pool->running[index].pid, &status, 0));
    pool->count--;
    pool->running[index] = pool->running[pool->count];
    pool->pipes[index] = pool->pipes[pool->count];
    return status;
}

static void explain(int status, struct span message, struct error *failure)
{
    static const char advice[] = "; if memory ran out, lower -j";
    if (WIFSIGNALED(status))
        error_system(failure, "the worker died of signal %d (%s)%s", WTERMSIG(status),
                     strsignal(WTERMSIG(status)), WTERMSIG(status) == SIGKILL ? advice : "");
    else if (!message.size || WEXITSTATUS(status) > STATUS_SURROUNDINGS)
        error_system(failure, "the worker exited with status %d%s", WEXITSTATUS(status), advice);
    else
        error_format(failure, (enum status)WEXITSTATUS(status), 0, "%.*s", (int)message.size,
                     message.data);
}

/* A worker writes only as it ends, so reading its pipe to the end does not block for long. */
static bool collect(struct pool *pool, size_t index, struct error *error)
{
    AUTO(buf_free) struct buf output = {0};
    struct error failure;
    size_t job = pool->running[index].job;
    bool is_read = file_read_all(pool->pipes[index].fd, &output, NEVER) ||
                   error_errno(error, "cannot hear a worker");
    int status = reap(pool, index);
    if (status)
        explain(status, buf_span(&output), &failure);
    return is_read && pool->workers->take(pool->workers->context, job, buf_span(&output),
                                          status ? &failure : NULL, error);
}

static bool await_one(struct pool *pool, struct error *error)
{
    if (poll(pool->pipes, pool->count, -1) < 0)
        return errno == EINTR || error_errno(error, "cannot wait for the workers");
    size_t index = 0;
    while (index + 1 < pool->count && !pool->pipes[index].revents)
        index++;
    return collect(pool, index, error);
}

bool workers_run(const struct workers *workers, struct error *error)
{
    size_t width = MIN(workers->width, workers->job_count);
    struct pool pool = {workers, mem_array(struct worker, width), mem_array(struct pollfd, width),
                        0};
    bool going = true;
    for (size_t next = 0; going && (next < workers->job_count || pool.count);) {
        /* Short of processes or descriptors, go on with fewer. */
        if (next < workers->job_count && pool.count < width && start(&pool, next, error))
            next++;
        else
            going = pool.count && await_one(&pool, error);
    }
    while (pool.count) {
        kill(pool.running[0].pid, SIGKILL);
        reap(&pool, 0);
    }
    free(pool.running);
    free(pool.pipes);
    return going;
}
