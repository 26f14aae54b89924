/* Writes several short tasks to a worker at once, which saves two context switches for each, and
 * takes back those that it has not reached if one turns out to be long.
 *
 * A worker's library would read them all into its buffer, where they could not be taken back. But a
 * read from a Linux pipe stops after a packet (see O_DIRECT in pipe(2)). So the last byte of each
 * task is made a packet of its own, and a read of any size gets one task at most. A worker may
 * still read again before it answers, as an event loop does. So its first two tasks are a trial,
 * and one that reads ahead gets the rest singly. */
#pragma once

#include <sys/types.h>

#include "falcon/exec/exchange.h"

enum { PIPELINING_DEPTH_MAX = 54, PIPELINING_INPUT_MAX = 960, PIPELINING_DESCRIPTORS = 5 };

/* Start from {0}. */
struct pipelining {
    bool is_prepared;
    size_t depth; /* the most tasks at once; 0 for a worker that must get them singly */
    size_t full_depth;
    bool has_passed_trial;
    pid_t pid;
    /* Two pipes in which the tasks are staged: all but their last bytes, and those as a packet. */
    int bodies[2];
    int ends[2];
    int unread; /* the read end of the worker's stdin */
};

/* Sets `depth`, for a worker that has started and has no task. A worker with several threads or
 * processes gets 0, as one of them may read ahead of another. */
void pipelining_prepare(struct pipelining *pipelining, const struct exchange *exchange, pid_t pid,
                        size_t depth);

/* Closes the descriptors, and sets `depth` to 0. */
void pipelining_free(struct pipelining *pipelining);

struct pipelining_outcome {
    size_t taken;    /* the first tasks, which the worker has. It is at least 1 */
    size_t answered; /* how many of those it had answered at `answered_at` */
    int64_t answered_at;
};

/* Takes the place of exchange_begin() for up to `depth` tasks, whose context the worker has. It
 * returns within a millisecond or two. Call exchange_await() for each task that is taken. */
struct pipelining_outcome pipelining_run(struct pipelining *pipelining, struct exchange *exchange,
                                         const struct span *inputs, size_t count,
                                         const struct context *context);
