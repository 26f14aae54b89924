/* Spills finished tasks to disk while they wait for their turn to be printed, so that memory does
 * not grow with their number. They are kept in two unnamed files in $TMPDIR. */
#pragma once

#include "falcon/submit/output/task_output.h"

struct spill;

struct spill *spill_create(void);
void spill_destroy(struct spill *spill);

/* Stores a copy of a task and its output. Its seq must be above that of every task taken so far.
 * Returns false if the disk has no room, and from then on until the spill has been emptied. */
bool spill_add(struct spill *spill, const struct task_record *task);

/* Returns the bytes that it takes on the disk. */
uint64_t spill_size(const struct spill *spill);

/* Returns the lowest seq that is stored, or 0 if the spill is empty. */
uint64_t spill_first(const struct spill *spill);

/* Removes and returns that task, with its output in `pool`. After an error the spill is empty. */
struct task_record *spill_take(struct spill *spill, struct spool_pool *pool, struct error *error);
