#include "falcon/submit/cores.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "falcon/client/lock.h"
#include "falcon/submit/waiting.h"
#include "io/file.h"

#define POLL_PERIOD (100 * MILLISECOND)
#define RENEWAL_PERIOD (LOCK_TERM / 4)

/* A turn, and the pause after it, last for several polls, so that short tasks get work done. */
#define TURN_LENGTH (5 * POLL_PERIOD)

/* The numbers of the timed locks. Each job that has less than its share holds a read lock on SHORT.
 * Each active job holds one lock from SEAT on. The first job in queue N holds the plain lock on
 * byte N, and renews HEAD + N to show that it is awake. Queue N + 1 is used only while that job is
 * suspended. A job that waits for its turn holds WIDE + its seat, and has written the time from
 * which the turn is due into the file, at its seat's place in an array. */
enum { SHORT = 1, SEAT = 1 << 16, CORE = 2 << 16, HEAD = 3 << 16, WIDE = 4 << 16 };

struct cores {
    struct cores_options options;
    int fd;
    unsigned seat; /* its lock's number, or 0 */
    bool *is_held; /* for each core */
    unsigned held;
    unsigned needed;  /* for `wanted` tasks, or fewer for the job's last ones */
    unsigned allowed; /* `needed`, or the share while another job is short */
    int64_t polled_at;
    int64_t renewed_at;

    struct cores_demand demand;
    size_t width;         /* the last `next_cpus` that was not 0 */
    int64_t started_at;   /* when a task last started */
    int64_t next_turn_at; /* the earliest time for it */
    int64_t due_at;       /* of the turn that it has asked for, or NEVER */
    int64_t turn_ends_at;
    unsigned turn_cores;
};

/* What the other active jobs show. */
struct others {
    unsigned count;
    bool has_turn; /* one of them has a turn that is due, and comes before this job's */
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

static void withdraw_request(struct cores *cores)
{
    if (cores->due_at != NEVER)
        release(cores, cores->seat - SEAT + WIDE);
    cores->due_at = NEVER;
}

/* Forgets what others have taken while the job was suspended. */
static void renew(struct cores *cores)
{
    cores->renewed_at = cores->polled_at;
    if (cores->seat && !take(cores, cores->seat)) {
        withdraw_request(cores);
        release(cores, cores->seat);
        cores->seat = 0;
    }
    for (unsigned i = 0; i < cores->options.total; i++)
        if (cores->is_held[i] && !take(cores, CORE + i))
            release_core(cores, i);
}

static off_t place_of(unsigned seat)
{
    return (off_t)((seat - SEAT) * sizeof(int64_t));
}

static bool comes_first(const struct cores *cores, unsigned seat)
{
    int64_t due_at = 0;
    return lock_is_current(cores->fd, seat - SEAT + WIDE, cores->polled_at) &&
           pread(cores->fd, &due_at, sizeof due_at, place_of(seat)) == sizeof due_at &&
           due_at <= cores->polled_at &&
           (due_at < cores->due_at || (due_at == cores->due_at && seat < cores->seat));
}

static struct others survey(const struct cores *cores)
{
    struct others others = {0};
    for (unsigned seat = SEAT; seat < SEAT + cores->options.total; seat++) {
        if (lock_is_current(cores->fd, seat, cores->polled_at)) {
            others.count++;
            others.has_turn = others.has_turn || comes_first(cores, seat);
        }
    }
    return others;
}

/* Asks for a turn, or renews the request. On a full disk there is none, and the job has to wait
 * until enough cores are free. */
static void request_turn(struct cores *cores)
{
    int64_t due_at = MAX(cores->polled_at, cores->next_turn_at);
    if (cores->due_at == NEVER &&
        pwrite(cores->fd, &due_at, sizeof due_at, place_of(cores->seat)) == sizeof due_at)
        cores->due_at = due_at;
    if (cores->due_at != NEVER)
        take(cores, cores->seat - SEAT + WIDE);
}

static void start_turn(struct cores *cores, unsigned count)
{
    withdraw_request(cores);
    cores->turn_cores = count;
    cores->turn_ends_at = cores->polled_at + TURN_LENGTH;
    cores->next_turn_at = cores->turn_ends_at + TURN_LENGTH;
}

static void take_allowed(struct cores *cores)
{
    for (unsigned i = 0; i < cores->options.total && cores->held < cores->allowed; i++) {
        if (!cores->is_held[i] && take(cores, CORE + i)) {
            cores->is_held[i] = true;
            cores->held++;
        }
    }
}

/* `allowed` is at first what the job may have without a turn. */
static void take_for_wide_task(struct cores *cores, unsigned share, struct others others)
{
    const struct cores_demand *demand = &cores->demand;
    unsigned count = (unsigned)MIN(demand->running_cpus + demand->next_cpus, cores->options.total);
    bool has_turn = cores->due_at <= cores->polled_at && !others.has_turn;
    if (has_turn)
        cores->allowed = MAX(cores->allowed, count);
    take_allowed(cores);
    bool can_start = MIN(cores->held, cores->allowed) >= count;
    if (can_start && has_turn)
        start_turn(cores, count);
    else if (can_start || demand->running_cpus >= share)
        withdraw_request(cores);
    else
        request_turn(cores);
    if (!can_start && !has_turn)
        cores->allowed = 0;
}

static void rebalance(struct cores *cores)
{
    int64_t now = cores->polled_at = clock_now();
    if (now >= cores->renewed_at + RENEWAL_PERIOD)
        renew(cores);
    for (unsigned i = 0; i < cores->options.total && !cores->seat; i++)
        cores->seat = take(cores, SEAT + i) ? SEAT + i : 0;
    struct others others = survey(cores);
    unsigned most = cores->seat ? cores->needed : 0;
    unsigned share = MAX(1, cores->options.total / (others.count + 1));
    if (cores->demand.running_cpus > share)
        cores->next_turn_at = MAX(cores->next_turn_at, now + (now - cores->started_at));
    bool is_wide = cores->seat && cores->demand.next_cpus > share;
    share = MIN(most, share);
    cores->allowed = others.has_turn ? 0 : lock_is_current(cores->fd, SHORT, now) ? share : most;
    if (now < cores->turn_ends_at)
        cores->allowed = MAX(cores->allowed, MIN(cores->turn_cores, most));
    if (is_wide) {
        take_for_wide_task(cores, share, others);
    } else {
        withdraw_request(cores);
        take_allowed(cores);
    }
    lock_try_timed(cores->fd, cores->held < share && !is_wide ? F_RDLCK : F_UNLCK, SHORT, now);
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

static void report_wait(struct cores *cores)
{
    if (cores->options.on_wait)
        cores->options.on_wait(cores->options.context);
    cores->options.on_wait = NULL;
}

static void await_core(struct cores *cores, const struct wait *wait)
{
    for (int64_t since = clock_now();;) {
        lock_try_timed(cores->fd, F_WRLCK, HEAD + wait->queue, clock_now());
        rebalance(cores);
        if (cores->held || !may_wait(wait))
            break;
        report_wait(cores);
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
    if (fine && !is_head)
        report_wait(cores);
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
    cores->width = 1;
    cores->due_at = NEVER;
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
        error_system(error, "no task has got a slot for %g s (--queue-timeout): " CORES_REASON,
                     clock_seconds(timeout_ns));
    cores_leave(cores);
    return NULL;
}

/* The tasks that have yet to start are taken to be as wide as the last that was seen. */
static unsigned count_needed(const struct cores *cores)
{
    const struct cores_demand *demand = &cores->demand;
    size_t tasks = MIN(cores->options.wanted, demand->unfinished);
    size_t to_start = tasks > demand->running ? tasks - demand->running : 0;
    return (unsigned)MIN(demand->running_cpus + to_start * cores->width, cores->options.total);
}

size_t cores_adjust(struct cores *cores, struct cores_demand demand, int64_t *deadline)
{
    int64_t now = clock_now();
    if (demand.running_cpus > cores->demand.running_cpus)
        cores->started_at = now;
    cores->demand = demand;
    cores->width = demand.next_cpus ? demand.next_cpus : cores->width;
    cores->needed = count_needed(cores);
    cores->allowed = MIN(cores->allowed, cores->needed);
    if (now >= cores->polled_at + POLL_PERIOD)
        rebalance(cores);
    keep_only(cores, MAX(cores->allowed, demand.running_cpus));
    *deadline = clock_min(
        *deadline, cores->polled_at + (cores->held < cores->needed ? POLL_PERIOD : RENEWAL_PERIOD));
    return MIN(cores->held, cores->allowed);
}

bool cores_hold_back(const struct cores *cores)
{
    size_t usable = MIN(cores->held, cores->allowed);
    return cores->demand.next_cpus && usable < cores->needed &&
           usable < cores->demand.running_cpus + cores->demand.next_cpus;
}
