/* The tasks that a job is to run: those of its tasks, less those that its log has done.
 *
 * While the log still lists later tasks, those to run are held back, so that changed input is
 * noticed before anything has run. */
#pragma once

#include "falcon/submit/input/task_source.h"
#include "falcon/submit/output/history.h"

/* Start from the tasks. */
struct resume_filter {
    struct task_source *tasks;
    struct history logged;
    struct history journaled;
    uint64_t read;
    uint64_t skipped; /* for the log alone */
    uint64_t skipped_failures;
    bool is_busy; /* the last INPUT_WAIT was only a pause for other work, and not for input */
    struct task **held;
    size_t held_count;
    size_t held_given;
    size_t held_bytes;
};

void resume_filter_free(struct resume_filter *filter);

/* As task_source_next(). */
enum input_status resume_filter_next(struct resume_filter *filter, struct task **task,
                                     error_warner *warn, void *context, struct error *error);

/* How many tasks the job has, with those of its journal, or 0 if it is too early to say. */
uint64_t resume_filter_estimate(const struct resume_filter *filter);
