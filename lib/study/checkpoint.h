/* Saves the results of `trace-replay sweep` as they arrive, so that --resume can continue after an
 * interruption. Each result is appended to FILE.part, where FILE is the sweep's output. FILE itself
 * is only ever replaced whole. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* An `id` is three hashes joined by dashes: of the trace's name, its tasks, and the scenario. */
enum { CHECKPOINT_HASH_SIZE = 16, CHECKPOINT_ID_SIZE = 3 * CHECKPOINT_HASH_SIZE + 2 };

struct checkpoint;

/* With `resume`, loads the results of FILE and FILE.part, and otherwise starts empty. Fails if
 * another sweep has it open, or if a file that it would change holds anything but results. */
struct checkpoint *checkpoint_open(const char *path, bool resume, error_warner *warn,
                                   struct error *error);

/* Returns the line of the result with this id, or NULL. Call it for each run of the sweep. */
const char *checkpoint_claim(struct checkpoint *checkpoint, const char *id);

/* Appends a result, which ends with a newline, to FILE.part. */
bool checkpoint_add(struct checkpoint *checkpoint, struct span line, struct error *error);

/* Appends the results that no run claimed to `out`, for the new FILE. Results of a trace that has
 * since changed would mislead there, and go to FILE.old instead. */
bool checkpoint_keep_others(struct checkpoint *checkpoint, struct buf *out, struct error *error);

/* `published` means that FILE has everything now. `checkpoint` may be NULL. */
void checkpoint_close(struct checkpoint *checkpoint, bool published);
