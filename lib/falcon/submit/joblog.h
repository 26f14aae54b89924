/* A line for each finished task, in GNU parallel's columns, so that either tool can resume the
 * other's job. falcon-joblog(5) describes it. */
#pragma once

#include "falcon/submit/task.h"

enum joblog_mode {
    JOBLOG_REPLACE,
    JOBLOG_APPEND,
    JOBLOG_RESUME,        /* skip the tasks that it lists */
    JOBLOG_RESUME_FAILED, /* skip those that have succeeded */
};

struct joblog;

/* Locks the file, and drops a last line that is torn. */
struct joblog *joblog_open(const char *path, enum joblog_mode mode, struct error *error);

/* Frees the log, which may be NULL. False if it could not be brought to the disk. */
bool joblog_close(struct joblog *log, struct error *error);

/* The line is with the kernel on return. On failure the file is as it was. */
bool joblog_add(struct joblog *log, const struct task *task, struct error *error);

enum joblog_advice {
    JOBLOG_RUN,
    JOBLOG_SKIP,
    JOBLOG_SKIP_FAILED,
    JOBLOG_CHANGED, /* the log has another command for this number; `error` says so */
};

/* Ask of every task, in order. */
enum joblog_advice joblog_advise(struct joblog *log, const struct task *task, struct error *error);

/* Whether the log lists no task beyond those that were asked of. If it does and `error` is not
 * NULL, that says the input has become shorter. */
bool joblog_is_passed(const struct joblog *log, struct error *error);
