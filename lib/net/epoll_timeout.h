/* epoll_wait(), with a timeout finer than its milliseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/epoll.h>

struct epoll_timeout {
    int fd;
    int slack_ns; /* the thread's own timer slack */
    bool lacks_pwait2;
};

struct epoll_timeout epoll_timeout_init(int epoll_fd);

/* Waits for at most `ns`, which may be 0 or NEVER, and returns what epoll_wait() does. A long wait
 * ends early, for a short one to finish. A short one may be 50 us late unless it is `exact`. */
int epoll_timeout_wait(struct epoll_timeout *epoll, struct epoll_event *events, int room,
                       int64_t ns, bool exact);
