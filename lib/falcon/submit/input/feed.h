/* Decides which of a job's tasks comes next. It leaves out those that a resumed job has already
 * done, according to its log or journal, and holds back those that wait for predecessors.
 *
 * While the log still lists later tasks, no task is given, so that changed input is noticed before
 * anything has run. */
#pragma once

#include "base/fifo.h"
#include "falcon/submit/input/task_source.h"
#include "falcon/submit/output/history.h"

/* Set the members up to `context`, and start the rest from {0}. */
struct feed {
    struct task_source *tasks;
    graph_listener *on_omitted; /* is told of each task that feed_omitted() counts; may be NULL */

    /* If it fails for a task, that counts as bad input. It may be NULL. */
    bool (*check)(void *context, const struct task_record *task, struct error *error);
    void *context;

    struct history logged;
    struct history journaled;
    bool is_busy; /* the last INPUT_WAIT was only a pause for other work, and not for input */

    struct graph *graph; /* that of `tasks`, or NULL */
    bool has_ended;
    bool has_changed; /* the input is not that of the log, so nothing more is given */
    uint64_t read;
    uint64_t omitted; /* without those in the graph */
    uint64_t omitted_failures;
    struct fifo held;  /* pointers to tasks that are not in the graph */
    size_t held_bytes; /* of all that it has had since it was last empty */
};

void feed_free(struct feed *feed);

/* Reads until there is a task to take, and then returns INPUT_ITEM. Do not call it again after the
 * end or an error. Tasks that were read before either can still come up. */
enum input_status feed_read(struct feed *feed, error_warner *warn, void *context,
                            struct error *error);

/* These return whether a task can be taken, and whether the next is one to skip. */
bool feed_has_task(const struct feed *feed);
bool feed_has_skip(const struct feed *feed);

/* Takes the next task, which the caller owns. If task_was_skipped() it has its result already.
 * Returns NULL on failure. */
struct task_record *feed_take(struct feed *feed, struct error *error);

/* Reports that a task that was taken has its result, which may release its successors. */
void feed_finish(struct feed *feed, const struct task_record *task);

/* These count the tasks that were left out for the log, and not for the journal: all, and those
 * that had failed. */
uint64_t feed_omitted(const struct feed *feed);
uint64_t feed_omitted_failures(const struct feed *feed);

/* Returns how many tasks the job has, with those of its journal, or 0 if it is too early to say.
 * It may read ahead, and is an estimate until the input has ended, except for a regular task file
 * with dependencies. */
uint64_t feed_estimate(const struct feed *feed);
