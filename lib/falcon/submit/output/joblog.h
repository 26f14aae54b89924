/* Reads and writes the --joblog file. It has a line for each finished task in GNU parallel's
 * columns, so that either tool can resume the other's job. See falcon-state(5). */
#pragma once

#include <sys/types.h>

#include "falcon/submit/output/history.h"

enum joblog_mode {
    JOBLOG_REPLACE,
    JOBLOG_APPEND,
    JOBLOG_RESUME,        /* skip the tasks that it lists */
    JOBLOG_RESUME_FAILED, /* skip those that have succeeded */
};

struct joblog {
    const char *path; /* borrowed; NULL unless the log is open */
    int fd;
    bool is_regular;
    bool is_resumed; /* the file was a log already, and is being resumed */
    bool is_name_synced;
    off_t size; /* of its whole lines */
};

/* Locks the file, and drops a last line that is torn. Unless it replaces the file, it fills
 * `history`. */
bool joblog_open(struct joblog *log, const char *path, enum joblog_mode mode,
                 struct history *history, struct error *error);

/* Appends the task's line to `out`. */
void joblog_format(struct buf *out, const struct task_record *task);

/* Writes whole lines, without buffering them. A failure leaves no line half written. */
bool joblog_write(struct joblog *log, struct span lines, struct error *error);

/* Formats and writes one line. */
bool joblog_add(struct joblog *log, const struct task_record *task, struct error *error);

/* Syncs the log to the disk. Another thread may write lines meanwhile. */
bool joblog_sync(struct joblog *log, struct error *error);

/* Syncs and closes the log, if it is open. */
bool joblog_close(struct joblog *log, struct error *error);
