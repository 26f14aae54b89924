/* Filters out the tasks that a resumed job has already done, according to its log or journal.
 *
 * While the log still lists later tasks, the tasks to run are held back, so that changed input is
 * noticed before anything has run. */
#pragma once

#include "base/fifo.h"
#include "falcon/submit/input/task_source.h"
#include "falcon/submit/output/history.h"

/* Set `tasks`, and start the rest from {0}. */
struct resume_filter {
    struct task_source *tasks;
    struct history logged;
    struct history journaled;
    uint64_t read;
    uint64_t skipped; /* the tasks skipped for the log, and not for the journal */
    uint64_t skipped_failures;
    bool is_busy;      /* the last INPUT_WAIT was only a pause for other work, and not for input */
    struct fifo held;  /* pointers to tasks */
    size_t held_bytes; /* of all that it has had since it was last empty */
};

void resume_filter_free(struct resume_filter *filter);

/* Works like task_source_next(). */
enum input_status resume_filter_next(struct resume_filter *filter, struct task_record **task,
                                     error_warner *warn, void *context, struct error *error);

/* Returns how many tasks the job has, with those of its journal, or 0 if it is too early to say. */
uint64_t resume_filter_estimate(const struct resume_filter *filter);
