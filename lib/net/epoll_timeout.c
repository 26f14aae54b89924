#include "net/epoll_timeout.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

/* The headers of Linux before 5.11 lack the number. */
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

/* The kernel lets a wait run over by the timer slack, or by up to a 200th of its length. */
enum { SHORT_WAIT_NS = 3000000, OVERRUN_SHARE = 128, EXACT_SLACK_NS = 1 };

struct epoll_timeout epoll_timeout_init(int epoll_fd)
{
    return (struct epoll_timeout){.fd = epoll_fd, .slack_ns = prctl(PR_GET_TIMERSLACK)};
}

/* epoll_pwait2() came with Linux 5.11, and some containers forbid it. */
static int wait_briefly(struct epoll_timeout *epoll, struct epoll_event *events, int room,
                        int64_t ns)
{
    if (!epoll->lacks_pwait2) {
        const int64_t timeout[] = {0, ns}; /* the kernel's timespec, which old headers lack */
        int count = (int)syscall(SYS_epoll_pwait2, epoll->fd, events, room, timeout, NULL, 0);
        epoll->lacks_pwait2 = count < 0 && (errno == ENOSYS || errno == EPERM);
        if (!epoll->lacks_pwait2)
            return count;
    }
    int ready = ppoll(&(struct pollfd){.fd = epoll->fd, .events = POLLIN}, 1,
                      &(struct timespec){.tv_nsec = ns}, NULL);
    return ready > 0 ? epoll_wait(epoll->fd, events, room, 0) : ready;
}

int epoll_timeout_wait(struct epoll_timeout *epoll, struct epoll_event *events, int room,
                       int64_t ns, bool exact)
{
    if (ns == 0 || ns == NEVER)
        return epoll_wait(epoll->fd, events, room, ns ? -1 : 0);
    if (ns > SHORT_WAIT_NS)
        return epoll_wait(epoll->fd, events, room,
                          (int)clock_min((ns - ns / OVERRUN_SHARE) / MILLISECOND - 1, INT_MAX));
    if (!exact || epoll->slack_ns <= EXACT_SLACK_NS)
        return wait_briefly(epoll, events, room, ns);
    /* The slack is lowered only for the wait, because this thread's children would inherit it. */
    prctl(PR_SET_TIMERSLACK, (unsigned long)EXACT_SLACK_NS);
    int count = wait_briefly(epoll, events, room, ns);
    prctl(PR_SET_TIMERSLACK, (unsigned long)epoll->slack_ns);
    return count;
}
