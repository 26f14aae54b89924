#include "net/loop.h"

#include <linux/sched.h>
#include <linux/sched/types.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "net/epoll_timeout.h"

enum { EVENTS_MAX = 64, SHORTEST_SLICE_NS = 100000 };

/* A loop with pollers spins for long enough that a peer on the same core gets its turn. It then
 * naps, each time for at most a quarter of the wait so far. An idle process wakes a thousand times
 * a second. */
enum { POLLER_SPIN_NS = 2000000, NAP_SHARE = 4, NAP_MAX_NS = 1000000 };

struct loop {
    struct epoll_timeout epoll;
    int refusal; /* the errno of a watch that could not be started */
    struct epoll_event events[EVENTS_MAX];
    int event_count;
    LIST_HEAD(timer_list, loop_timer) timers; /* unsorted: few are set at a time */
    LIST_HEAD(poller_list, loop_poller) pollers;
    struct loop_poller *next_poller; /* of the round that is being made */
    bool was_idle;                   /* the last step found nothing to do */
    int64_t busy_poll_ns;
    struct loop_watch signals;
    int signal_number;
};

struct loop *loop_create(struct error *error)
{
    int fd = epoll_create1(EPOLL_CLOEXEC);
    if (fd < 0) {
        error_errno(error, "cannot make an event loop");
        return NULL;
    }
    struct loop *loop = mem_new(struct loop);
    loop->epoll = epoll_timeout_init(fd);
    return loop;
}

void loop_destroy(struct loop *loop)
{
    if (!loop)
        return;
    if (loop->signals.events)
        close(loop->signals.fd);
    close(loop->epoll.fd);
    free(loop);
}

void loop_watch(struct loop *loop, struct loop_watch *watch, int fd, uint32_t events,
                loop_callback *callback, void *context)
{
    if (events == 0 || fd != watch->fd)
        loop_unwatch(loop, watch);
    struct epoll_event event = {.events = events, .data.ptr = watch};
    if (events != watch->events &&
        epoll_ctl(loop->epoll.fd, watch->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, fd, &event) < 0)
        loop->refusal = errno;
    *watch = (struct loop_watch){fd, events, callback, context};
}

void loop_unwatch(struct loop *loop, struct loop_watch *watch)
{
    if (!watch->events)
        return;
    epoll_ctl(loop->epoll.fd, EPOLL_CTL_DEL, watch->fd, NULL);
    watch->events = 0;
    for (int i = 0; i < loop->event_count; i++)
        if (loop->events[i].data.ptr == watch)
            loop->events[i].data.ptr = NULL;
}

void loop_set_timer(struct loop *loop, struct loop_timer *timer, int64_t deadline,
                    loop_callback *callback, void *context)
{
    if (!timer->callback)
        LIST_INSERT_HEAD(&loop->timers, timer, link);
    timer->deadline = deadline;
    timer->callback = callback;
    timer->context = context;
}

void loop_stop_timer(struct loop_timer *timer)
{
    if (timer->callback)
        LIST_REMOVE(timer, link);
    timer->callback = NULL;
}

void loop_start_poller(struct loop *loop, struct loop_poller *poller, loop_poll *poll,
                       void *context)
{
    if (!poller->poll)
        LIST_INSERT_HEAD(&loop->pollers, poller, link);
    poller->poll = poll;
    poller->context = context;
}

void loop_stop_poller(struct loop *loop, struct loop_poller *poller)
{
    if (!poller->poll)
        return;
    if (loop->next_poller == poller)
        loop->next_poller = LIST_NEXT(poller, link);
    LIST_REMOVE(poller, link);
    poller->poll = NULL;
}

void loop_set_busy_poll(struct loop *loop, int64_t ns)
{
    loop->busy_poll_ns = ns;
}

static void on_signal(void *context)
{
    struct loop *loop = context;
    struct signalfd_siginfo info;
    if (read(loop->signals.fd, &info, sizeof info) == sizeof info)
        loop->signal_number = (int)info.ssi_signo;
}

bool loop_catch_signals(struct loop *loop, struct error *error)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    int fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    if (fd < 0)
        return error_errno(error, "cannot catch signals");
    sigaddset(&signals, SIGPIPE);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    loop_watch(loop, &loop->signals, fd, EPOLLIN, on_signal, loop);
    return true;
}

void loop_prefer_latency(void)
{
    struct sched_attr attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) < 0 ||
        attributes.sched_policy != SCHED_NORMAL || attributes.sched_nice < 0)
        return;
    attributes.sched_runtime = SHORTEST_SLICE_NS;
    /* Children get ordinary turns, and keep their nice value. */
    attributes.sched_flags = SCHED_FLAG_RESET_ON_FORK;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

bool loop_has_signal(struct loop *loop)
{
    if (!loop->signal_number && loop->signals.events)
        on_signal(loop);
    return loop->signal_number != 0;
}

int loop_take_signal(struct loop *loop)
{
    int signal_number = loop->signal_number;
    loop->signal_number = 0;
    return signal_number;
}

static struct loop_timer *first_timer(const struct loop *loop)
{
    struct loop_timer *first = LIST_FIRST(&loop->timers);
    for (struct loop_timer *timer = first; timer; timer = LIST_NEXT(timer, link))
        if (timer->deadline < first->deadline)
            first = timer;
    return first;
}

int loop_fd(const struct loop *loop)
{
    return loop->epoll.fd;
}

int64_t loop_deadline(const struct loop *loop, int64_t now)
{
    const struct loop_timer *timer = first_timer(loop);
    return clock_min(timer ? timer->deadline : NEVER,
                     LIST_EMPTY(&loop->pollers) ? NEVER : now + NAP_MAX_NS);
}

static void run_timers(const struct loop *loop, int64_t now)
{
    for (struct loop_timer *timer; (timer = first_timer(loop)) && timer->deadline <= now;) {
        loop_callback *callback = timer->callback;
        loop_stop_timer(timer);
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a listed timer has a callback
        callback(timer->context);
    }
}

static bool run_pollers(struct loop *loop)
{
    bool found = false;
    for (const struct loop_poller *poller = LIST_FIRST(&loop->pollers); poller;
         poller = loop->next_poller) {
        loop->next_poller = LIST_NEXT(poller, link);
        found = poller->poll(poller->context) || found;
    }
    loop->was_idle &= !found;
    return found;
}

/* The last check for events comes after the deadline, so that a process that was suspended sees
 * what has arrived before any of its timers fire. Returns what epoll_wait() does. */
static int await_events(struct loop *loop, int64_t deadline)
{
    bool polling = !LIST_EMPTY(&loop->pollers);
    int64_t spin = MAX(loop->busy_poll_ns, polling ? POLLER_SPIN_NS : 0);
    for (int64_t start = clock_now(), now = start;; now = clock_now()) {
        bool last = run_pollers(loop) || now >= deadline;
        bool spinning = now - start < spin;
        int64_t nap = polling ? clock_min((now - start) / NAP_SHARE, NAP_MAX_NS) : NEVER;
        int64_t left = deadline == NEVER ? NEVER : MAX(deadline, now) - now;
        int count = epoll_timeout_wait(&loop->epoll, loop->events, EVENTS_MAX,
                                       last || spinning ? 0 : clock_min(nap, left), left <= nap);
        if (count < 0 ? errno != EINTR : count > 0 || last)
            return count;
        if (spinning)
            syscall(SYS_sched_yield); /* <sched.h> clashes with the kernel's headers */
    }
}

bool loop_step(struct loop *loop, int64_t deadline, struct error *error)
{
    errno = loop->refusal;
    if (errno)
        return error_errno(error, "cannot watch a descriptor");
    const struct loop_timer *timer = first_timer(loop);
    loop->was_idle = !timer || timer->deadline;
    if (!loop->was_idle) { /* set since the last step, to be done before sleeping */
        run_timers(loop, 0);
        return true;
    }
    if (timer)
        deadline = clock_min(deadline, timer->deadline);
    loop->event_count = await_events(loop, deadline);
    if (loop->event_count < 0)
        return error_errno(error, "cannot wait for events");

    for (int i = 0; i < loop->event_count; i++) {
        const struct loop_watch *watch = loop->events[i].data.ptr;
        if (watch)
            watch->callback(watch->context);
    }
    loop->was_idle &= !loop->event_count;
    loop->event_count = 0;
    run_timers(loop, clock_now());
    return true;
}

bool loop_catch_up(struct loop *loop, struct error *error)
{
    enum { STEPS_MAX = 256 }; /* more than a full socket takes */
    bool stepped = loop_step(loop, 0, error);
    for (int steps = 1; stepped && !loop->was_idle && steps < STEPS_MAX; steps++)
        stepped = loop_step(loop, 0, error);
    return stepped;
}
