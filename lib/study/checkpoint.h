/* The results that a sweep to FILE has so far. FILE is only ever replaced whole, so until then they
 * gather in FILE.part, which a sweep that is killed leaves behind. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* A result's `id` is three hashes, with dashes between: of which trace it is, of what that held,
 * and of the scenario. */
enum { CHECKPOINT_HASH_SIZE = 16, CHECKPOINT_ID_SIZE = 3 * CHECKPOINT_HASH_SIZE + 2 };

struct checkpoint;

/* With `resume`, it holds the results that both files have. Without, it starts empty. Fails if
 * another sweep has it open, or if a file that it would change holds anything but results. */
struct checkpoint *checkpoint_open(const char *path, bool resume, error_warner *warn,
                                   struct error *error);

/* The line of the result with this id, or NULL. Call it for each run of the sweep. */
const char *checkpoint_claim(struct checkpoint *checkpoint, const char *id);

/* `line` ends with a newline. */
bool checkpoint_add(struct checkpoint *checkpoint, struct span line, struct error *error);

/* Appends the results that no run claimed, for the new FILE. Those of a trace that has since
 * changed would mislead there, and are added to FILE.old. */
bool checkpoint_keep_others(struct checkpoint *checkpoint, struct buf *out, struct error *error);

/* `published` means that FILE has everything now. `checkpoint` may be NULL. */
void checkpoint_close(struct checkpoint *checkpoint, bool published);
