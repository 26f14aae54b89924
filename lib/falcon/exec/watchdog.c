#include "falcon/exec/watchdog.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "falcon/core/lease.h"
#include "falcon/exec/tree.h"

/* An executor that runs ends its tasks itself, within their grace. */
#define KILL_AFTER (LEASE_GRACE + SECOND / 2)
#define LOOK_PERIOD (SECOND / 2)

_Static_assert(KILL_AFTER + LOOK_PERIOD < LEASE_KILLED_WITHIN, "the submitter waits long enough");

struct shared {
    atomic_bool was_signalled;
    atomic_size_t used;
    struct watchdog_slot slots[];
};

/* Process-wide by nature. */
static struct {
    struct shared *shared;
    size_t first_free; /* a slot's number, or 0 */
    bool has_spare_scratch;
    pid_t pid;
    int line; /* the watchdog sees it close */
} watchdog = {.line = -1};

/* Whatever is aimed at the executor, by name or by group, must miss. Returns a descriptor for the
 * signals that come all the same. */
static int stand_apart(void)
{
    static const char name[] = "falcon-guard";
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    setpgid(0, 0);
    prctl(PR_SET_NAME, name);
    size_t room = strlen(program_invocation_name);
    memset(program_invocation_name, 0, room);
    memcpy(program_invocation_name, name, room < sizeof name ? room : sizeof name);
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    return signalfd(-1, &signals, 0);
}

static void kill_overdue(int64_t now, pid_t executor)
{
    for (size_t i = 0; i < watchdog.shared->used; i++) {
        struct watchdog_slot *slot = &watchdog.shared->slots[i];
        int64_t lease_end = slot->lease_end;
        if (!lease_end || (now != NEVER && lease_end > now - KILL_AFTER))
            continue;
        if (now == NEVER)
            slot->lease_end = 1; /* for a process that is about to enter itself */
        else if (slot->is_function && getppid() == executor)
            kill(executor, SIGKILL);
        struct tree tree = {.root = {slot->group, {slot->pipes[0], slot->pipes[1]}}};
        if (tree.root.group > 1 && (!atomic_exchange(&slot->was_killed, true) || now == NEVER))
            tree_signal(&tree, SIGKILL);
        tree_free(&tree);
    }
}

static _Noreturn void keep_watch(int line, pid_t executor)
{
    dup2(line, STDIN_FILENO);
    file_close_from(STDOUT_FILENO);
    struct pollfd events[] = {{STDIN_FILENO, POLLIN, 0}, {stand_apart(), POLLIN, 0}};
    while (!events[0].revents) {
        kill_overdue(clock_now(), executor);
        poll(events, 2, LOOK_PERIOD / MILLISECOND);
        if (events[1].revents) {
            watchdog.shared->was_signalled = true;
            events[1].fd = -1;
        }
    }
    kill_overdue(NEVER, executor);
    for (size_t i = 0; i < watchdog.shared->used; i++)
        scratch_remove(&watchdog.shared->slots[i].scratch);
    _exit(0);
}

bool watchdog_start(size_t capacity, struct error *error)
{
    int ends[2];
    pid_t executor = getpid();
    watchdog.shared = mmap(NULL, sizeof(struct shared) + capacity * sizeof(struct watchdog_slot),
                           PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (watchdog.shared == MAP_FAILED || pipe2(ends, O_CLOEXEC) < 0 || (watchdog.pid = fork()) < 0)
        return error_errno(error, "cannot start the process that guards the tasks");
    if (watchdog.pid == 0)
        keep_watch(ends[0], executor);
    close(ends[0]);
    watchdog.line = ends[1];
    return true;
}

void watchdog_stop(void)
{
    file_close(&watchdog.line);
    if (watchdog.pid > 0)
        waitpid(watchdog.pid, NULL, 0);
}

struct watchdog_slot *watchdog_take(int64_t lease_end, bool is_function)
{
    size_t index = watchdog.first_free ? watchdog.first_free - 1 : watchdog.shared->used++;
    struct watchdog_slot *slot = &watchdog.shared->slots[index];
    watchdog.first_free = slot->next_free;
    slot->is_function = is_function;
    slot->lease_end = lease_end;
    return slot;
}

void watchdog_release(struct watchdog_slot *slot)
{
    atomic_store_explicit(&slot->lease_end, 0, memory_order_release);
    atomic_store_explicit(&slot->was_killed, false, memory_order_release);
    slot->next_free = watchdog.first_free;
    watchdog.first_free = watchdog_slot_number(slot);
    watchdog.has_spare_scratch |= scratch_exists(&slot->scratch);
}

size_t watchdog_slot_number(const struct watchdog_slot *slot)
{
    return (size_t)(slot - watchdog.shared->slots) + 1;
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
