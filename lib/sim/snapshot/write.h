/* Writes where `trace-replay place` has put each task: as lines for falcon-submit, as JSON, or as
 * messages. */
#pragma once

#include "io/output.h"
#include "sim/snapshot/snapshot.h"

/* These write lines for falcon-submit: the placed tasks, each preferring its node, and the unplaced
 * tasks as they were given. A task with no command has no line. */
void snapshot_write_placed(const struct snapshot *snapshot, struct output *output);
void snapshot_write_rest(const struct snapshot *snapshot, struct output *output);

/* Appends the outcome as a "trace-placement/1" document. */
void snapshot_write_document(const struct snapshot *snapshot, struct buf *out);

/* Adds a message for each wake-up, kill, sleep and unplaced task, in that order. Each ends with a
 * NUL, as base/words.h expects. */
void snapshot_describe(const struct snapshot *snapshot, struct buf *messages);
