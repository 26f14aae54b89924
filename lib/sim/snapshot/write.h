/* What has become of a snapshot: as tasks to submit, as a document, and in words. */
#pragma once

#include "io/output.h"
#include "sim/snapshot/snapshot.h"

/* Lines for falcon-submit: the tasks that were placed, each preferring its node; and those that
 * were left, with the preferences that they came with. A task with no command has no line. */
void snapshot_write_placed(const struct snapshot *snapshot, struct output *output);
void snapshot_write_rest(const struct snapshot *snapshot, struct output *output);

/* A "trace-placement/1". */
json_t *snapshot_document(const struct snapshot *snapshot);

/* Tells of each wake-up, kill, sleep and task that was left, in that order. */
void snapshot_tell(const struct snapshot *snapshot, error_warner *hear, void *context);
