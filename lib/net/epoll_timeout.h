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

/* Waits for at most `ns`, which may be 0 or NEVER, and returns what epoll_wait() does. A wait of
 * over 3 ms ends early, so that the caller can finish it with a short and more exact one. A short
 * wait may end 50 us late unless it is `exact`. */
int epoll_timeout_wait(struct epoll_timeout *epoll, struct epoll_event *events, int room,
                       int64_t ns, bool exact);
