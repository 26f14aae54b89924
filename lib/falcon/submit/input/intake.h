/* The tasks that a job is to run: those of its feed, less those that its log has done.
 *
 * While the log still lists later tasks, those to run are held back, so that changed input is
 * noticed before anything has run. */
#pragma once

#include "falcon/submit/input/feed.h"
#include "falcon/submit/output/history.h"

/* Start from the feed. */
struct intake {
    struct feed *feed;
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

void intake_free(struct intake *intake);

/* As feed_next(). */
enum input_status intake_next(struct intake *intake, struct task **task, error_warner *warn,
                              void *context, struct error *error);

/* How many tasks the job has, with those of its journal, or 0 if it is too early to say. */
uint64_t intake_estimate(const struct intake *intake);
