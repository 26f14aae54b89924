/* A directory for each task, with its output as it arrives, and its result once that is whole.
 * falcon-joblog(5) describes it. */
#pragma once

#include "falcon/core/task.h"

bool results_prepare(const char *directory, struct error *error);

/* Forgets any earlier attempt. */
bool results_start(const char *directory, const struct task *task, struct error *error);

bool results_add_output(const char *directory, const struct task *task, int fd, struct span data,
                        struct error *error);
bool results_finish(const char *directory, const struct task *task, struct error *error);

/* Finished tasks whose files have yet to be synced. Start from {0}. */
struct results_batch {
    uint64_t seqs[16]; /* the first of them */
    size_t count;
};

void results_add_to_batch(struct results_batch *batch, const struct task *task);

/* Brings those tasks' files and their names to the disk. */
bool results_sync(const char *directory, const struct results_batch *batch, struct error *error);
