#include "falcon/client/readiness.h"

#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"

/* Setting a timer is slow, so work that is due now is signalled through an eventfd. */
struct readiness {
    struct loop *loop;
    int epoll;
    int event;
    int timer;
    bool is_signalled;
    int64_t armed_for;
};

static bool add(int epoll, int fd)
{
    return fd >= 0 &&
           epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN}) == 0;
}

struct readiness *readiness_create(struct loop *loop, struct error *error)
{
    struct readiness *readiness = mem_new(struct readiness);
    *readiness =
        (struct readiness){.loop = loop,
                           .epoll = epoll_create1(EPOLL_CLOEXEC),
                           .event = eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK),
                           .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
                           .is_signalled = true,
                           .armed_for = NEVER};
    if (readiness->epoll >= 0 && add(readiness->epoll, readiness->event) &&
        add(readiness->epoll, readiness->timer) && add(readiness->epoll, loop_fd(loop)))
        return readiness;
    error_errno(error, "cannot make a descriptor to poll");
    readiness_destroy(readiness);
    return NULL;
}

void readiness_destroy(struct readiness *readiness)
{
    if (!readiness)
        return;
    file_close(&readiness->epoll);
    file_close(&readiness->event);
    file_close(&readiness->timer);
    free(readiness);
}

int readiness_fd(const struct readiness *readiness)
{
    return readiness->epoll;
}

static void set_signal(struct readiness *readiness, bool is_due)
{
    if (is_due && !readiness->is_signalled)
        eventfd_write(readiness->event, 1);
    else if (!is_due && readiness->is_signalled)
        eventfd_read(readiness->event, &(eventfd_t){0});
    readiness->is_signalled = is_due;
}

/* Setting the timer also clears an expiry. */
void readiness_set(struct readiness *readiness, int64_t deadline)
{
    int64_t now = deadline ? clock_now() : 0;
    if (deadline)
        deadline = clock_min(deadline, loop_deadline(readiness->loop, now));
    set_signal(readiness, deadline <= now);
    if (deadline <= now || (deadline >= readiness->armed_for && readiness->armed_for > now))
        return;
    struct itimerspec setting = {0};
    if (deadline != NEVER)
        setting.it_value = (struct timespec){deadline / SECOND, deadline % SECOND};
    timerfd_settime(readiness->timer, TFD_TIMER_ABSTIME, &setting, NULL);
    readiness->armed_for = deadline;
}
