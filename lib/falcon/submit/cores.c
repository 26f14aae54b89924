#include "falcon/submit/cores.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "falcon/submit/lock.h"
#include "falcon/submit/waiting.h"
#include "io/file.h"

#define POLL_PERIOD (100 * MILLISECOND)
#define RENEWAL_PERIOD (LOCK_TERM / 4)

/* The numbers of the timed locks. Each job that has less than its share holds a read lock on SHORT.
 * Each active job holds one lock from SEAT on. The first job in queue N holds the plain lock on
 * byte N, and renews HEAD + N to show that it is awake. Queue N + 1 is used only while that job is
 * suspended. */
enum { SHORT = 1, SEAT = 1 << 16, CORE = 2 << 16, HEAD = 3 << 16 };

struct cores {
    struct cores_options options;
    int fd;
    unsigned seat; /* its lock's number, or 0 */
    bool *is_held; /* for each core */
    unsigned held;
    unsigned needed;  /* `wanted`, or fewer for the job's last tasks */
    unsigned allowed; /* `needed`, or the share while another job is short */
    int64_t polled_at;
    int64_t renewed_at;
};

/* A job's wait in the queue. */
struct wait {
    const char *cancel_path;
    int64_t deadline;
    unsigned queue;
    int fd; /* only for the queue's plain lock, so a watch that gets it late drops it */
};

void cores_leave(struct cores *cores)
{
    if (!cores)
        return;
    file_close(&cores->fd);
    free(cores->is_held);
    free(cores);
}

static bool take(const struct cores *cores, unsigned number)
{
    return lock_try_timed(cores->fd, F_WRLCK, number, cores->polled_at);
}

static void release(const struct cores *cores, unsigned number)
{
    lock_try_timed(cores->fd, F_UNLCK, number, 0);
}

static void release_core(struct cores *cores, unsigned core)
{
    release(cores, CORE + core);
    cores->is_held[core] = false;
    cores->held--;
}

static void keep_only(struct cores *cores, size_t count)
{
    for (unsigned i = 0; i < cores->options.total && cores->held > count; i++)
        if (cores->is_held[i])
            release_core(cores, i);
}

/* Forgets what others have taken while the job was suspended. */
static void renew(struct cores *cores)
{
    cores->renewed_at = cores->polled_at;
    if (cores->seat && !take(cores, cores->seat)) {
        release(cores, cores->seat);
        cores->seat = 0;
    }
    for (unsigned i = 0; i < cores->options.total; i++)
        if (cores->is_held[i] && !take(cores, CORE + i))
            release_core(cores, i);
}

static unsigned equal_share(const struct cores *cores)
{
    unsigned active = 1;
    for (unsigned i = 0; i < cores->options.total; i++)
        active += lock_is_current(cores->fd, SEAT + i, cores->polled_at);
    return MAX(1, cores->options.total / active);
}

static void rebalance(struct cores *cores)
{
    int64_t now = cores->polled_at = clock_now();
    if (now >= cores->renewed_at + RENEWAL_PERIOD)
        renew(cores);
    for (unsigned i = 0; i < cores->options.total && !cores->seat; i++)
        cores->seat = take(cores, SEAT + i) ? SEAT + i : 0;
    unsigned most = cores->seat ? cores->needed : 0;
    unsigned share = MIN(most, equal_share(cores));
    cores->allowed = lock_is_current(cores->fd, SHORT, now) ? share : most;
    for (unsigned i = 0; i < cores->options.total && cores->held < cores->allowed; i++) {
        if (!cores->is_held[i] && take(cores, CORE + i)) {
            cores->is_held[i] = true;
            cores->held++;
        }
    }
    lock_try_timed(cores->fd, cores->held < share ? F_RDLCK : F_UNLCK, SHORT, now);
}

static bool may_wait(const struct wait *wait)
{
    return clock_now() < wait->deadline && access(wait->cancel_path, F_OK) < 0;
}

/* Returns whether the job has become the first in its queue. It gives up if the first is suspended.
 *
 * The kernel passes the lock on in order of arrival, but NFS can take half a minute to do so. So a
 * job also tries the lock itself once HEAD has been free for a few polls; trying at once would jump
 * the queue at each handover. If that keeps failing, the holder was suspended before it could take
 * HEAD. */
static bool await_head(const struct wait *wait)
{
    enum { POLLS_TO_TRY = 4, POLLS_TO_LEAVE = 10 };
    unsigned head = HEAD + wait->queue;
    struct waiting waiting;
    waiting_start(&waiting);
    waiting_watch_lock(&waiting, wait->fd, F_WRLCK, wait->queue);
    bool is_head = false;
    for (unsigned polls = 0; !is_head && polls < POLLS_TO_LEAVE && may_wait(wait) &&
                             !lock_has_lapsed(wait->fd, head, clock_now());) {
        bool is_turn = waiting_pause(
            &waiting, clock_min(wait->deadline, polls ? clock_now() + POLL_PERIOD : NEVER));
        polls = lock_is_current(wait->fd, head, clock_now()) ? 0 : polls + 1;
        is_head = (is_turn || polls >= POLLS_TO_TRY) && lock_try(wait->fd, F_WRLCK, wait->queue);
    }
    waiting_end(&waiting);
    return is_head;
}

static void await_core(struct cores *cores, const struct wait *wait)
{
    for (int64_t since = clock_now();;) {
        lock_try_timed(cores->fd, F_WRLCK, HEAD + wait->queue, clock_now());
        rebalance(cores);
        if (cores->held || !may_wait(wait))
            break;
        int64_t pause = clock_min(waiting_period(clock_now() - since), POLL_PERIOD);
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
    }
    release(cores, HEAD + wait->queue);
}

/* Only the first job in the queue polls for a core. The others sleep on its lock. */
static bool queue(struct cores *cores, struct wait *wait, struct error *error)
{
    wait->fd = open(cores->options.path, O_RDWR | O_CLOEXEC);
    bool is_head = wait->fd >= 0 && lock_try(wait->fd, F_WRLCK, wait->queue);
    bool fine = is_head || errno == EAGAIN || lock_error_at(cores->options.path, error);
    if (is_head || (fine && await_head(wait)))
        await_core(cores, wait);
    lock_try(wait->fd, F_UNLCK, wait->queue); /* a watch may have a duplicate of it open */
    file_close(&wait->fd);
    return fine;
}

struct cores *cores_join(const struct cores_options *options, const char *cancel_path,
                         int64_t timeout_ns, bool *cancelled, struct error *error)
{
    struct cores *cores = mem_new(struct cores);
    cores->options = *options;
    cores->needed = options->wanted;
    cores->is_held = mem_array(bool, options->total);
    cores->fd = open(options->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool fine = cores->fd >= 0 || lock_error_at(options->path, error);
    struct wait wait = {.cancel_path = cancel_path,
                        .deadline = timeout_ns ? clock_now() + timeout_ns : NEVER};
    do {
        fine = fine && queue(cores, &wait, error);
        wait.queue++;
    } while (fine && !cores->held && may_wait(&wait));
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
    cores->needed = (unsigned)MIN(cores->options.wanted, demand.unfinished);
    cores->allowed = MIN(cores->allowed, cores->needed);
    if (clock_now() >= cores->polled_at + POLL_PERIOD)
        rebalance(cores);
    keep_only(cores, MAX(cores->allowed, demand.running));
    *deadline = clock_min(
        *deadline, cores->polled_at + (cores->held < cores->needed ? POLL_PERIOD : RENEWAL_PERIOD));
    return MIN(cores->held, cores->allowed);
}
