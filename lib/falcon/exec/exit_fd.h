/* A descriptor that becomes readable when a child process exits. The child is not reaped, so its id
 * cannot be reused until the owner calls waitpid().
 *
 * From Linux 5.3 it is a pidfd. Before that, or where a container forbids pidfds, it is an eventfd
 * that a thread writes once waitid() returns. SIGCHLD would serve every kernel, but it would have
 * to be blocked in all threads, and a shell that a plug-in starts would then hang in `wait`. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/types.h>

struct exit_fd {
    int fd;
    int clone_flag; /* CLONE_PIDFD if clone() can fill in `fd`, and otherwise 0 */
    bool has_thread;
    pthread_t thread;
    sem_t has_pid;
    pid_t pid;
};

/* Takes all that the descriptor needs. Call it before clone(), so that no task starts that cannot
 * be watched. Returns false and sets errno on failure. */
bool exit_fd_open(struct exit_fd *exit_fd);

/* Names the child, or with -1 says that there is none. Call it once after exit_fd_open() has
 * succeeded. Returns false if there is no child or no descriptor, and errno then says why. */
bool exit_fd_attach(struct exit_fd *exit_fd, pid_t pid);

/* May wait for the child to exit. Call it before reaping the child. A second call does nothing. */
void exit_fd_close(struct exit_fd *exit_fd);
