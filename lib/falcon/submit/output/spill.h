/* Spills finished tasks to disk while they wait for their turn to be printed, so that memory does
 * not grow with their number. They are kept in two unnamed files in $TMPDIR. */
#pragma once

#include "falcon/submit/output/journal.h"

/* Start from {0}. */
struct spill {
    struct journal journal; /* the tasks, in the order in which they finished */
    int index_fd;           /* open while the journal is */
    uint64_t count;
    uint64_t first; /* the lowest seq that is stored, or 0 if the spill is empty */
    uint64_t last;
    bool is_full;
    off_t checked_size;

    /* The records before `old_end` can go once the tasks up to `old_last` have been taken. */
    off_t freed_end;
    off_t old_end;
    uint64_t old_last;
};

/* Drops the tasks, and leaves an empty spill. */
void spill_free(struct spill *spill);

/* Stores a copy of a task and its output. Its seq must be above that of every task taken so far.
 * Returns false if the disk has no room, and from then on until the spill has been emptied. */
bool spill_add(struct spill *spill, const struct task_record *task);

/* Returns the bytes that it takes on the disk. */
uint64_t spill_size(const struct spill *spill);

/* Removes and returns the first task, with its output in `pool`. An error empties the spill. */
struct task_record *spill_take(struct spill *spill, struct spool_pool *pool, struct error *error);
