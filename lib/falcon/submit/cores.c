#include "falcon/submit/cores.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"
#include "falcon/submit/lock.h"
#include "falcon/submit/waiting.h"

#define LOOK_PERIOD (100 * MILLISECOND)

/* The bytes of the file. The first job in the queue has HEAD. Each job that is short of its share
 * has a read lock on SHORT. Each active job has one byte from ACTIVE on. */
enum { HEAD = 0, SHORT = 1, ACTIVE = 1 << 16, CORE = 2 << 16 };

struct cores {
    struct cores_options options;
    int fd;
    bool is_active;
    bool *is_held; /* for each core */
    unsigned held;
    unsigned needed;  /* `wanted`, or fewer for the job's last tasks */
    unsigned allowed; /* `needed`, or the share while another job is short */
    int64_t looked_at;
};

void cores_leave(struct cores *cores)
{
    if (!cores)
        return;
    file_close(&cores->fd);
    free(cores->is_held);
    free(cores);
}

static bool is_taken_by_another(int fd, off_t byte)
{
    bool is_taken = false;
    lock_probe(fd, F_WRLCK, byte, &is_taken);
    return is_taken;
}

static unsigned equal_share(const struct cores *cores)
{
    unsigned active = 1;
    for (unsigned i = 0; i < cores->options.total; i++)
        active += is_taken_by_another(cores->fd, ACTIVE + i);
    return MAX(1, cores->options.total / active);
}

static void take_cores(struct cores *cores)
{
    unsigned share = MIN(equal_share(cores), cores->needed);
    cores->allowed = is_taken_by_another(cores->fd, SHORT) ? share : cores->needed;
    for (unsigned i = 0; i < cores->options.total && cores->held < cores->allowed; i++) {
        if (!cores->is_held[i] && lock_try(cores->fd, F_WRLCK, CORE + i)) {
            cores->is_held[i] = true;
            cores->held++;
        }
    }
    lock_try(cores->fd, cores->held < share ? F_RDLCK : F_UNLCK, SHORT);
}

static void keep_only(struct cores *cores, size_t count)
{
    for (unsigned i = 0; i < cores->options.total && cores->held > count; i++) {
        if (cores->is_held[i] && lock_try(cores->fd, F_UNLCK, CORE + i)) {
            cores->is_held[i] = false;
            cores->held--;
        }
    }
}

static void try_to_start(struct cores *cores)
{
    for (unsigned i = 0; i < cores->options.total && !cores->is_active; i++)
        cores->is_active = lock_try(cores->fd, F_WRLCK, ACTIVE + i);
    if (cores->is_active)
        take_cores(cores);
}

static bool may_wait(const char *cancel_path, int64_t deadline)
{
    return clock_now() < deadline && access(cancel_path, F_OK) < 0;
}

/* The kernel passes the lock on in order of arrival. NFS can take half a minute to, so a job also
 * takes the lock if it stays free. Taking it at first sight would jump the queue at each handover.
 */
static bool await_head(int head_fd, const char *cancel_path, int64_t deadline)
{
    enum { FREE_LOOKS = 4 };
    struct waiting waiting;
    waiting_start(&waiting);
    waiting_watch_lock(&waiting, head_fd, F_WRLCK, HEAD);
    bool is_head = false;
    for (unsigned free_looks = 0; !is_head && may_wait(cancel_path, deadline);) {
        bool is_turn = waiting_pause(
            &waiting, free_looks ? clock_min(deadline, clock_now() + LOOK_PERIOD) : deadline);
        free_looks = is_taken_by_another(head_fd, HEAD) ? 0 : free_looks + 1;
        is_head = (is_turn || free_looks >= FREE_LOOKS) && lock_try(head_fd, F_WRLCK, HEAD);
    }
    waiting_end(&waiting);
    return is_head;
}

/* Only the first job in the queue polls for a core. The others sleep on its lock. That lock has
 * `head_fd` to itself, so a watch that gets it late drops it again. */
static bool queue(struct cores *cores, int head_fd, const char *cancel_path, int64_t deadline,
                  struct error *error)
{
    bool is_head = lock_try(head_fd, F_WRLCK, HEAD);
    if (!is_head && errno != EAGAIN)
        return lock_blame(cores->options.path, error);
    is_head = is_head || await_head(head_fd, cancel_path, deadline);
    for (int64_t since = clock_now(); is_head;) {
        try_to_start(cores);
        if (cores->held || !may_wait(cancel_path, deadline))
            break;
        int64_t pause = clock_min(waiting_period(clock_now() - since), LOOK_PERIOD);
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
    }
    lock_try(head_fd, F_UNLCK, HEAD); /* closing is not enough while a watch has a duplicate */
    return true;
}

struct cores *cores_join(const struct cores_options *options, const char *cancel_path,
                         int64_t timeout_ns, bool *cancelled, struct error *error)
{
    struct cores *cores = mem_new(struct cores);
    cores->options = *options;
    cores->needed = options->wanted;
    cores->is_held = mem_array(bool, options->total);
    cores->fd = open(options->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    int head_fd = cores->fd >= 0 ? open(options->path, O_RDWR | O_CLOEXEC) : -1;
    bool fine = head_fd >= 0 ? queue(cores, head_fd, cancel_path,
                                     timeout_ns ? clock_now() + timeout_ns : NEVER, error)
                             : lock_blame(options->path, error);
    file_close(&head_fd);
    *cancelled = access(cancel_path, F_OK) == 0;
    if (cores->held && !*cancelled)
        return cores;
    if (fine && !*cancelled)
        error_system(error,
                     "no task has got a slot for %g s (--queue-timeout): other detached jobs "
                     "have this host's cores",
                     clock_seconds(timeout_ns));
    cores_leave(cores);
    return NULL;
}

size_t cores_adjust(struct cores *cores, struct cores_demand demand, int64_t *deadline)
{
    int64_t now = clock_now();
    cores->needed = (unsigned)MIN(cores->options.wanted, demand.unfinished);
    cores->allowed = MIN(cores->allowed, cores->needed);
    if (now >= cores->looked_at + LOOK_PERIOD) {
        cores->looked_at = now;
        take_cores(cores);
    }
    keep_only(cores, MAX(cores->allowed, demand.running));
    if (cores->held < cores->needed)
        *deadline = clock_min(*deadline, cores->looked_at + LOOK_PERIOD);
    return MIN(cores->held, cores->allowed);
}
