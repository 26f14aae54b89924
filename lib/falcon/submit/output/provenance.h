/* Records in a result what has produced it, and decides by that whether a task may replace a stored
 * result. See "The results directory" in falcon-state(5). */
#pragma once

#include "falcon/core/task.h"
#include "falcon/proto/key.h"

/* Hashes of what a job gives its tasks besides their commands. Each is 0 for none. */
struct provenance {
    uint64_t env;
    uint64_t cwd;
    uint64_t plugins;
};

struct provenance_sources {
    const char *results_directory;
    const char *cwd;
    struct span env;     /* words: the variables of --env */
    struct span plugins; /* words */
    const struct key *key;
};

/* Both directories must exist. */
bool provenance_find(const struct provenance_sources *sources, struct provenance *job,
                     struct error *error);

/* Appends the start of a result: a JSON object without its closing brace. */
void provenance_write(struct buf *out, const struct provenance *job,
                      const struct task_record *task);

/* Returns NULL if the task may replace `stored`, a result or its start. Otherwise returns how they
 * differ, in words that "than" can follow. `is_amending` tells that the job resumes a log which
 * lists tasks. */
const char *provenance_conflict(struct span stored, const struct provenance *job,
                                const struct task_record *task, bool is_amending);
