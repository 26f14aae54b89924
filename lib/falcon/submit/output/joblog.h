/* A line for each finished task, in GNU parallel's columns, so that either tool can resume the
 * other's job. falcon-joblog(5) describes it. */
#pragma once

#include "falcon/submit/output/history.h"

enum joblog_mode {
    JOBLOG_REPLACE,
    JOBLOG_APPEND,
    JOBLOG_RESUME,        /* skip the tasks that it lists */
    JOBLOG_RESUME_FAILED, /* skip those that have succeeded */
};

struct joblog;

/* Locks the file, and drops a last line that is torn. Unless it replaces the file, it fills
 * `history`. */
struct joblog *joblog_open(const char *path, enum joblog_mode mode, struct history *history,
                           struct error *error);

uint64_t joblog_size(const struct joblog *log);

/* Frees the log, which may be NULL. False if it could not be brought to the disk. */
bool joblog_close(struct joblog *log, struct error *error);

/* The line is with the kernel on return. On failure the file is as it was. */
bool joblog_add(struct joblog *log, const struct task *task, struct error *error);
