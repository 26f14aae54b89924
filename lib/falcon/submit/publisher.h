/* Keeps a detached job's status file up to date, and copies its running tasks' output while
 * somebody follows it. A change is written at once, but a stream of changes only a few times a
 * second, and less often if writing takes over a hundredth of the time. */
#pragma once

#include "falcon/client/dispatch.h"
#include "falcon/submit/status_file.h"

struct publisher;

/* Borrows the job's directory, and the descriptor through which the caller holds its lock. */
struct publisher *publisher_create(const char *directory, int lock_fd);
void publisher_destroy(struct publisher *publisher);

/* Gives the number of tasks in the job's input, or STATUS_FILE_NO_TOTAL, and how many are known to
 * be blocked before any has run. */
void publisher_set_count(struct publisher *publisher, uint64_t count, uint64_t blocked);

/* Writes that no task runs, and why. Call it only while no dispatch is being published. */
void publisher_announce(struct publisher *publisher, const char *reason);

/* These report what the job's observer is told, and a task that its log makes it skip. */
void publisher_note_change(struct publisher *publisher);
void publisher_note_output(struct publisher *publisher);
void publisher_note_end(struct publisher *publisher, const struct task_record *task);
void publisher_note_skip(struct publisher *publisher, uint64_t seq);

/* How a job stands. */
struct publisher_view {
    const struct dispatch *dispatch;
    const struct task_record
        *tasks;    /* the first unfinished one in memory, linked by `order_link` */
    uint64_t read; /* the tasks taken from the input, skipped or not */
    bool has_read_all;
    uint64_t finished;
    uint64_t blocked;         /* by their predecessors */
    const char *start_reason; /* a constant text on why the job lets no task start, or NULL */
};

/* Writes what is due, and lowers `*deadline` to when it should be called again. */
void publisher_advance(struct publisher *publisher, const struct publisher_view *view,
                       int64_t *deadline);

/* Writes that the job's tasks are gone. It reads only the view's numbers. */
void publisher_finish(struct publisher *publisher, struct publisher_view view);
