/* Waits for other jobs, cheaply enough for thousands of waiting processes. A waiter sleeps until a
 * file lock that it watches comes free. It also polls, with backoff, because a change on another
 * host may bring no event. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct waiting {
    int event_fd; /* -1 if there is none, which leaves only the polling */
    int64_t since;
    unsigned watches;
};

void waiting_start(struct waiting *waiting);
void waiting_end(struct waiting *waiting);

/* Has a thread wait for a lock, as lock_wait() does, and then end a pause. The thread uses a
 * duplicate of `fd` and closes it, so the lock lasts for as long as the caller keeps `fd` open. */
void waiting_watch_lock(struct waiting *waiting, int fd, short type, off_t byte);

/* Sleeps for waiting_period(), or until a watched lock comes free, but not beyond `deadline`.
 * Returns whether a watch has ended the pause. */
bool waiting_pause(const struct waiting *waiting, int64_t deadline);

/* Does the same without a period of its own. */
bool waiting_sleep(const struct waiting *waiting, int64_t deadline);

/* Returns the time between two polls, for a wait that has lasted `waited_ns`. */
int64_t waiting_period(int64_t waited_ns);
