#include "falcon/exec/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

/* The child must not run sanitizer code, whose state it shares with the executor. */
#define IN_CHILD __attribute__((no_sanitize("address", "undefined")))

/* call() makes a system call, and returns a negated errno on failure. Except on x86-64 it has to
 * use errno itself, so there the executor waits for the child, as with vfork(). */
#ifdef __x86_64__
enum { CLONE_FLAGS = CLONE_VM };

IN_CHILD static long call(long number, long a, long b, long c, long d)
{
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
}
#else
enum { CLONE_FLAGS = CLONE_VM | CLONE_VFORK };

IN_CHILD static long call(long number, long a, long b, long c, long d)
{
    long result = syscall(number, a, b, c, d);
    return result < 0 ? -errno : result;
}
#endif

/* The child checks the lease again, as the executor may have been stopped since its own check. */
IN_CHILD static bool holds_lease(struct watchdog_slot *slot)
{
    slot->group = (pid_t)call(SYS_getpid, 0, 0, 0, 0);
    int64_t lease_end = slot->lease_end;
    struct timespec now = {0};
    if (lease_end != NEVER)
        call(SYS_clock_gettime, CLOCK_MONOTONIC, (long)&now, 0, 0);
    return now.tv_sec * SECOND + now.tv_nsec < lease_end;
}

IN_CHILD static long set_up(const struct launch *launch)
{
    /* To the kernel, zeros are both the default action and the empty set. */
    static const uint64_t zeros[4];
    for (long bit = 0; bit < 64; bit++)
        if (launch->ignored_signals >> bit & 1)
            call(SYS_rt_sigaction, bit + 1, (long)zeros, 0, sizeof zeros[0]);
    call(SYS_setpgid, 0, 0, 0, 0);
    call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0);
    if (!holds_lease(launch->slot) || call(SYS_getppid, 0, 0, 0, 0) != launch->parent)
        return -ETIME;
    call(SYS_prctl, PR_SET_TIMERSLACK, launch->timer_slack_ns, 0, 0);
    call(SYS_umask, launch->umask, 0, 0, 0);
    for (long fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        long result = call(SYS_dup3, launch->standard_fds[fd], fd, 0, 0);
        if (result < 0)
            return result;
    }
    if (launch->cpus)
        call(SYS_sched_setaffinity, 0, sizeof *launch->cpus, (long)launch->cpus, 0);
    call(SYS_prlimit64, 0, RLIMIT_NOFILE, (long)&launch->file_limit, 0);
    return call(SYS_rt_sigprocmask, SIG_SETMASK, (long)zeros, 0, sizeof zeros[0]);
}

/* A FIFO is refused, as a retry could not read it again, and as the child would hold the
 * executor's descriptors while it waits for a writer. Reading no bytes fails for a directory. */
IN_CHILD static long open_stdin(const char *path)
{
    call(SYS_close, STDIN_FILENO, 0, 0,
         0); /* no other number may be free within the task's limit */
    long result = call(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    if (result >= 0)
        result = call(SYS_lseek, STDIN_FILENO, 0, SEEK_CUR, 0);
    if (result >= 0)
        result = call(SYS_read, STDIN_FILENO, (long)&result, 0, 0);
    return result < 0 ? result : call(SYS_fcntl, STDIN_FILENO, F_SETFL, 0, 0);
}

IN_CHILD static long execute(const struct launch *launch, char *path)
{
    long result = call(SYS_execve, (long)path, (long)launch->argv, (long)launch->environment, 0);
    if (result != -ENOEXEC)
        return result;
    char **script = launch->argv - 1;
    script[0] = "/bin/sh";
    script[1] = path;
    return call(SYS_execve, (long)script[0], (long)script, (long)launch->environment, 0);
}

/* Like execvp(), this skips a file that it may not run, and reports that only if it finds no
 * other. */
IN_CHILD static long search(const struct launch *launch)
{
    long verdict = -ENOENT;
    for (char **path = launch->paths; *path; path++) {
        long result = execute(launch, *path);
        if (result == -EACCES)
            verdict = result;
        else if (result != -ENOENT && result != -ENOTDIR && result != -ESTALE && result != -ENODEV)
            return result;
    }
    return verdict;
}

IN_CHILD static int run_child(void *context)
{
    struct launch *launch = context;
    struct watchdog_slot *slot = launch->slot;
    slot->launch_stage = LAUNCH_SETUP;
    long result = set_up(launch);
    if (result == 0 && launch->cgroup_fd >= 0) {
        slot->launch_stage = LAUNCH_CGROUP;
        long written = call(SYS_write, launch->cgroup_fd, (long)"0", 1, 0);
        result = written < 0 ? written : 0;
    }
    if (result == 0) {
        slot->launch_stage = LAUNCH_CHDIR;
        result = call(SYS_chdir, (long)launch->directory, 0, 0, 0);
    }
    if (result == 0 && launch->stdin_path) {
        slot->launch_stage = LAUNCH_STDIN;
        result = open_stdin(launch->stdin_path);
    }
    if (result == 0) {
        slot->launch_stage = LAUNCH_EXEC;
        result = search(launch);
    }
    slot->launch_failure = (int)-result;
    return 1;
}

pid_t launch_start(struct launch *launch, struct exit_fd *exit_fd)
{
    launch->slot->launch_failure = 0;
    if (!exit_fd_open(exit_fd))
        return -1;
    int flags = launch->cgroup_fd < 0 ? CLONE_FLAGS : 0;
    pid_t pid = clone(run_child, launch->stack + sizeof launch->stack,
                      flags | exit_fd->clone_flag | SIGCHLD, launch, &exit_fd->fd);
    exit_fd_attach(exit_fd, pid);
    return pid;
}
