/* Copies what a detached job's running tasks have printed into its directory, for --follow.
 *
 * Each stream of each attempt has a file, which starts with the task's tag. The status file says
 * how much of it is whole. The file is removed when the attempt has ended. */
#pragma once

#include "base/idmap.h"
#include "falcon/core/task.h"
#include "falcon/submit/status_file.h"
#include "io/file.h"

/* Set `directory`, and start the rest from {0}. */
struct live_output {
    const char *directory;
    struct idmap by_seq;
    LIST_HEAD(live_output_copies, live_output_copy) copies;
};

/* `stream` is 0 for stdout and 1 for stderr. */
struct file_path live_output_path(const char *directory, const struct status_file_run *run,
                                  size_t stream);

/* Returns what --tag shows for the task, even if its job has not asked for tags. */
struct span live_output_tag(const struct task_record *task);

/* Copies more of a running task's output if `may_copy`, and sets the sizes in its `run`. Returns
 * whether another call would copy more. */
bool live_output_update(struct live_output *live, const struct task_record *task, bool may_copy,
                        struct status_file_run *run);

/* Removes the copy of a task that has finished, which leaves its room on the disk to the journal.
 */
void live_output_drop(struct live_output *live, uint64_t seq);

/* Removes the copies that have not been updated since the last call. */
void live_output_sweep(struct live_output *live);

/* Removes all copies, even those that an earlier runner has left, and frees the memory. */
void live_output_clear(struct live_output *live);
