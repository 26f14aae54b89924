#include "cli/daemon.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mem.h"
#include "cli/program.h"
#include "io/file.h"

static int to_parent = -1; /* a pipe on which the parent waits */

static _Noreturn void await_child(pid_t child, int pipe_fd)
{
    char detached = 0;
    int status = 0;
    if (read(pipe_fd, &detached, 1) == 1)
        _exit(STATUS_DONE);
    if (waitpid(child, &status, 0) == child && WIFEXITED(status))
        _exit(WEXITSTATUS(status));
    program_warn("died while starting: %s", strsignal(WTERMSIG(status)));
    _exit(STATUS_SURROUNDINGS);
}

bool daemon_fork(struct error *error)
{
    /* An inherited pipe or lock would be held for as long as the daemon lives. */
    file_close_from(STDERR_FILENO + 1);
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return error_errno(error, "cannot go into the background");
    close(ends[child == 0 ? 0 : 1]);
    if (child > 0)
        await_child(child, ends[0]);
    to_parent = ends[1];
    setsid();
    return true;
}

static bool reopen(int fd, const char *path, int flags, struct error *error)
{
    AUTO(file_close) int opened = open(path, flags | O_CLOEXEC, 0600);
    return (opened >= 0 && dup2(opened, fd) >= 0) || error_errno(error, "cannot open %s", path);
}

bool daemon_detach(const char *output, const char *log, struct error *error)
{
    bool detached = reopen(STDIN_FILENO, "/dev/null", O_RDONLY, error) &&
                    reopen(STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC, error) &&
                    reopen(STDERR_FILENO, log, O_WRONLY | O_CREAT | O_APPEND, error) &&
                    (write(to_parent, "", 1) == 1 || error_errno(error, "cannot detach"));
    file_close(&to_parent);
    return detached;
}
