/* Reads a snapshot: a document as in trace-cluster(5), or JSON Lines of waiting tasks. */
#pragma once

#include "sim/snapshot/snapshot.h"

/* Checks a line of a task file as falcon-submit would, so that no job stops halfway through the
 * placed tasks. */
typedef bool snapshot_command_checker(json_t *line, struct error *error);

/* If the snapshot describes no cluster, `asked` does. Returns NULL on failure. */
struct snapshot *snapshot_read(const char *path, const struct scenario *asked,
                               snapshot_command_checker *check_command, struct error *error);
