/* Starts a task's process, with clone() and execve().
 *
 * Making the process is most of what a short task costs. fork() copies page tables, and vfork() and
 * posix_spawn() hold up the executor, and so every other slot, until the program is loaded. Here
 * the child shares the executor's memory and runs beside it. It therefore touches only its `struct
 * launch`: it calls no library function, and does not even set errno.
 *
 * A child that enters a cgroup is forked all the same. If it ran out of memory there before
 * execve(), the kernel would kill every process that shares its memory. */
#pragma once

#include <sched.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "falcon/exec/exit_fd.h"
#include "falcon/exec/watchdog.h"

enum launch_stage { LAUNCH_SETUP, LAUNCH_CGROUP, LAUNCH_CHDIR, LAUNCH_STDIN, LAUNCH_EXEC };

/* This struct, and all that it points to, must last until the process has exited. */
struct launch {
    char **paths; /* where to look for the program, up to NULL */
    char **argv;  /* argv[-1] is room for a shell, to run a script that has no #! */
    char **environment;
    const char *directory;
    const char *stdin_path; /* takes the place of the first standard descriptor; or NULL */
    mode_t umask;
    pid_t parent;
    int timer_slack_ns;
    int standard_fds[3];
    const cpu_set_t *cpus; /* or NULL, to keep the executor's */
    int cgroup_fd;         /* the cgroup.procs of the cgroup to enter, or -1 */
    struct rlimit64 file_limit;
    uint64_t ignored_signals; /* bit N - 1 for signal N, which gets its default action back */

    /* The child records here its process group, the stage that it has reached, and an errno unless
     * the program was started. */
    struct watchdog_slot *slot;

    _Alignas(16) char stack[4096];
};

/* Returns the process id and opens `exit_fd`, or returns -1 and sets errno. The process has a group
 * of its own, and is killed if this program dies. This program must have no signal handlers. */
pid_t launch_start(struct launch *launch, struct exit_fd *exit_fd);
