/* What has become of a snapshot: as tasks to submit, as a document, and in words. */
#pragma once

#include "io/output.h"
#include "sim/snapshot/snapshot.h"

/* Lines for falcon-submit: the tasks that were placed, each preferring its node; and those that
 * were left, with the preferences that they came with. A task with no command has no line. */
void snapshot_write_placed(const struct snapshot *snapshot, struct output *output);
void snapshot_write_rest(const struct snapshot *snapshot, struct output *output);

/* Appends the outcome as a "trace-placement/1" document. */
void snapshot_write_document(const struct snapshot *snapshot, struct buf *out);

/* Adds a message to a list of words for each wake-up, kill, sleep and unplaced task, in that order.
 */
void snapshot_describe(const struct snapshot *snapshot, struct buf *messages);
