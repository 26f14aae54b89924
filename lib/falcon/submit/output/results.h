/* Writes the --results directory. Each task has a folder with its output as it arrives, and its
 * result once it has finished. See falcon-state(5). */
#pragma once

#include "falcon/submit/output/provenance.h"

/* A results directory, and the job that writes it. */
struct results {
    const char *directory;
    struct provenance provenance;
    bool is_resumed;  /* an earlier run of this job may have left output without a record */
    bool is_amending; /* see provenance_conflict() */
};

bool results_prepare(const char *directory, struct error *error);

bool results_has_folder(const char *directory, uint64_t seq);

/* Fails if the task's folder holds the results of another command, even an unfinished one. Output
 * with no record of its command counts as another's, unless the job `is_resumed`. */
bool results_check(const struct results *results, const struct task_record *task,
                   struct error *error);

/* Makes the task's folder, and empties the files of any earlier attempt. Fails if another job has
 * taken the folder for another command since results_check(). */
bool results_start(const struct results *results, const struct task_record *task,
                   struct error *error);

bool results_add_output(const char *directory, const struct task_record *task, int fd,
                        struct span data, struct error *error);
bool results_finish(const struct results *results, const char *job, const struct task_record *task,
                    struct error *error);

/* Finished tasks whose files have yet to be synced. Start from {0}. */
struct results_batch {
    uint64_t seqs[16]; /* the first of them */
    size_t count;
};

void results_add_to_batch(struct results_batch *batch, const struct task_record *task);

/* Syncs the files of those tasks, and their directory entries, to the disk. */
bool results_sync(const char *directory, const struct results_batch *batch, struct error *error);
