#include "falcon/exec/watchdog.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "falcon/core/lease.h"
#include "falcon/exec/delegation.h"
#include "falcon/exec/exit_fd.h"
#include "falcon/exec/process_tree.h"
#include "io/file.h"
#include "net/stream.h"

#define WAKE_SIGNAL SIGUSR1

/* An executor that runs ends its tasks itself, within their grace. */
#define KILL_AFTER (LEASE_GRACE + SECOND / 2)
#define POLL_PERIOD (SECOND / 2)

_Static_assert(KILL_AFTER + POLL_PERIOD < LEASE_KILLED_WITHIN, "the submitter waits long enough");

struct shared {
    atomic_bool must_stop;
    atomic_bool was_signalled;
    atomic_size_t used;
    atomic_bool has_delegation;
    struct file_path delegation;
    struct watchdog_slot slots[];
};

/* There is only one of these in a process. */
static struct {
    struct shared *shared;
    size_t first_free; /* a slot's number, or 0 */
    bool has_spare_scratch;
    size_t kill_pipes_left;
    pid_t pid;
    struct exit_fd exit_fd;
} watchdog;

/* A signal that is sent to the executor by name or by process group must not reach the watchdog. */
static void change_name_and_group(void)
{
    static const char name[] = "falcon-guard";
    setpgid(0, 0);
    prctl(PR_SET_NAME, name);
    size_t room = strlen(program_invocation_name);
    memset(program_invocation_name, 0, room);
    memcpy(program_invocation_name, name, room < sizeof name ? room : sizeof name);
}

static void kill_overdue(int64_t now, pid_t executor)
{
    for (size_t i = 0; i < watchdog.shared->used; i++) {
        struct watchdog_slot *slot = &watchdog.shared->slots[i];
        int64_t lease_end = slot->lease_end;
        if (!lease_end || (now != NEVER && lease_end > now - KILL_AFTER))
            continue;
        if (now == NEVER)
            slot->lease_end = 1; /* stops a child that is just starting */
        else if (slot->is_function && getppid() == executor)
            kill(executor, SIGKILL);
        struct process_tree tree = {.root = {slot->group, {slot->pipes[0], slot->pipes[1]}}};
        if (tree.root.group > 1 && (!atomic_exchange(&slot->was_killed, true) || now == NEVER))
            process_tree_signal(&tree, SIGKILL);
        process_tree_free(&tree);
    }
}

/* The descriptors that the executor has inherited are not marked to close on exec. */
static void finish_connections(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    // cppcheck-suppress readdirCalled ; the stream is this call's own
    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        int protocol = 0;
        getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &(socklen_t){sizeof protocol});
        if (protocol == IPPROTO_TCP && fcntl(fd, F_GETFD) == FD_CLOEXEC)
            stream_finish(fd);
    }
    if (descriptors)
        closedir(descriptors);
}

static _Noreturn void run_watchdog(pid_t executor)
{
    change_name_and_group();
    prctl(PR_SET_PDEATHSIG, WAKE_SIGNAL);
    sigset_t signals;
    sigfillset(&signals);
    while (getppid() == executor && !watchdog.shared->must_stop) {
        kill_overdue(clock_now(), executor);
        int number = sigtimedwait(&signals, NULL, &(struct timespec){.tv_nsec = POLL_PERIOD});
        if (number == SIGTERM || number == SIGINT || number == SIGHUP)
            watchdog.shared->was_signalled = true;
    }
    kill_overdue(NEVER, executor);
    if (!watchdog.shared->must_stop)
        finish_connections();
    if (watchdog.shared->has_delegation)
        delegation_undo(watchdog.shared->delegation.text);
    for (size_t i = 0; i < watchdog.shared->used; i++)
        scratch_remove(&watchdog.shared->slots[i].scratch);
    _exit(0);
}

/* Works like fork(), but both processes share their descriptors. So the connections of an executor
 * that dies stay open until its tasks are killed. Their orderly closing then tells the submitters
 * so. */
static pid_t fork_with_shared_descriptors(void)
{
    return (pid_t)syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);
}

bool watchdog_start(size_t capacity, size_t spare_descriptors, struct error *error)
{
    pid_t executor = getpid();
    watchdog.kill_pipes_left = spare_descriptors / 2;
    watchdog.shared = mmap(NULL, sizeof(struct shared) + capacity * sizeof(struct watchdog_slot),
                           PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    watchdog.pid = watchdog.shared == MAP_FAILED ? -1 : fork_with_shared_descriptors();
    if (watchdog.pid == 0)
        run_watchdog(executor);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return (watchdog.pid > 0 && exit_fd_open(&watchdog.exit_fd) &&
            exit_fd_attach(&watchdog.exit_fd, watchdog.pid)) ||
           error_errno(error, "cannot start the process that guards the tasks");
}

int watchdog_fd(void)
{
    return watchdog.exit_fd.fd;
}

void watchdog_stop(void)
{
    if (watchdog.pid <= 0)
        return;
    watchdog.shared->must_stop = true;
    kill(watchdog.pid, WAKE_SIGNAL);
    kill(watchdog.pid, SIGCONT);
    exit_fd_close(&watchdog.exit_fd);
    waitpid(watchdog.pid, NULL, 0);
}

struct watchdog_slot *watchdog_take(int64_t lease_end, bool is_function)
{
    size_t index = watchdog.first_free ? watchdog.first_free - 1 : watchdog.shared->used++;
    struct watchdog_slot *slot = &watchdog.shared->slots[index];
    watchdog.first_free = slot->next_free;
    slot->is_function = is_function;
    atomic_store_explicit(&slot->lease_end, lease_end, memory_order_release);
    return slot;
}

void watchdog_release(struct watchdog_slot *slot)
{
    atomic_store_explicit(&slot->lease_end, 0, memory_order_release);
    atomic_store_explicit(&slot->was_killed, false, memory_order_release);
    slot->next_free = watchdog.first_free;
    watchdog.first_free = (size_t)(slot - watchdog.shared->slots) + 1;
    watchdog.has_spare_scratch |= scratch_exists(&slot->scratch);
}

/* When one end of a pipe is closed, the kernel sends the signal of asynchronous I/O to the owner of
 * the other end. Both ends close once the executor and the watchdog are gone, in either order. */
void watchdog_bind_group(struct watchdog_slot *slot, pid_t group)
{
    int *ends = slot->kill_pipe;
    if (group && !ends[0] && watchdog.kill_pipes_left && pipe2(ends, O_CLOEXEC) == 0) {
        watchdog.kill_pipes_left--;
        fcntl(ends[0], F_SETPIPE_SZ, 1); /* a user's pipes share a quota of pages */
        for (size_t i = 0; i < 2; i++) {
            fcntl(ends[i], F_SETSIG, SIGKILL);
            fcntl(ends[i], F_SETFL, O_ASYNC);
        }
    }
    for (size_t i = 0; ends[0] && i < 2; i++)
        fcntl(ends[i], F_SETOWN, -group);
}

void watchdog_undo_at_end(const char *delegation)
{
    watchdog.shared->delegation = file_path("%s", delegation);
    watchdog.shared->has_delegation = true;
}

void watchdog_drop_spare_scratch(void)
{
    for (size_t number = watchdog.first_free; watchdog.has_spare_scratch && number;) {
        struct watchdog_slot *slot = &watchdog.shared->slots[number - 1];
        scratch_remove(&slot->scratch);
        number = slot->next_free;
    }
    watchdog.has_spare_scratch = false;
}

bool watchdog_was_signalled(void)
{
    return watchdog.shared->was_signalled;
}
