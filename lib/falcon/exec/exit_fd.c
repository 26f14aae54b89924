#include "falcon/exec/exit_fd.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/file.h"

/* glibc before 2.31 lacks these. */
#ifndef CLONE_PIDFD
#define CLONE_PIDFD 0x1000
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

enum { THREAD_STACK_SIZE = 256 * 1024 };

/* An old kernel ignores CLONE_PIDFD without an error, so this tries pidfd_open() instead. */
static bool kernel_has_pidfds(void)
{
    static int answer = -1;
    if (answer < 0) {
        int fd = (int)syscall(SYS_pidfd_open, getpid(), 0);
        answer = fd >= 0;
        file_close(&fd);
    }
    return answer;
}

static void *await_exit(void *context)
{
    struct exit_fd *exit_fd = context;
    TEMP_FAILURE_RETRY(sem_wait(&exit_fd->has_pid));
    if (exit_fd->pid > 0)
        TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)exit_fd->pid, &(siginfo_t){0}, WEXITED | WNOWAIT));
    eventfd_write(exit_fd->fd, 1);
    return NULL;
}

/* The thread blocks all signals, which leaves them to the event loop. */
static bool start_thread(struct exit_fd *exit_fd)
{
    sem_init(&exit_fd->has_pid, 0, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(&exit_fd->thread, &attributes, await_exit, exit_fd);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (cause)
        file_close(&exit_fd->fd);
    errno = cause;
    return cause == 0;
}

bool exit_fd_open(struct exit_fd *exit_fd)
{
    *exit_fd = (struct exit_fd){.fd = -1, .clone_flag = kernel_has_pidfds() ? CLONE_PIDFD : 0};
    if (exit_fd->clone_flag)
        return true;
    exit_fd->fd = eventfd(0, EFD_CLOEXEC);
    exit_fd->has_thread = exit_fd->fd >= 0 && start_thread(exit_fd);
    return exit_fd->has_thread;
}

bool exit_fd_attach(struct exit_fd *exit_fd, pid_t pid)
{
    exit_fd->pid = pid;
    if (exit_fd->has_thread)
        sem_post(&exit_fd->has_pid);
    else if (pid <= 0)
        exit_fd->fd = -1; /* a clone() that fails late has already stored a number */
    else if (exit_fd->fd < 0)
        exit_fd->fd = (int)syscall(SYS_pidfd_open, pid, 0);
    return pid > 0 && exit_fd->fd >= 0;
}

void exit_fd_close(struct exit_fd *exit_fd)
{
    if (exit_fd->has_thread)
        pthread_join(exit_fd->thread, NULL);
    exit_fd->has_thread = false;
    file_close(&exit_fd->fd);
}
