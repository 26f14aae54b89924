/* Records in a result what has produced it, and decides by that whether a task may replace a stored
 * result. See "The results directory" in falcon-state(5). */
#pragma once

#include "falcon/core/task.h"
#include "falcon/proto/key.h"

struct provenance_sources {
    const char *results_directory;
    const char *cwd;
    const char *log_path; /* or NULL */
    struct span env;      /* words: the variables of --env */
    struct span plugins;  /* words */
    const struct key *key;
};

/* What a job gives its tasks besides their commands, and which job it is. A hash is 0 for none. */
struct provenance {
    struct provenance_sources sources; /* borrowed */
    uint64_t env;
    uint64_t cwd;
    uint64_t plugins;
    bool has_relative_plugin;
    uint64_t log;
    uint64_t detached; /* the caller sets it, to a value that no other detached job has */
};

/* Both directories must exist. */
bool provenance_find(const struct provenance_sources *sources, struct provenance *job,
                     struct error *error);

/* Appends the start of a result: a JSON object without its closing brace. */
void provenance_write(struct buf *out, const struct provenance *job,
                      const struct task_record *task);

/* Returns NULL if the task may replace `stored`, a result or its start. Otherwise returns what that
 * is, in words that can follow "holds". `is_amending` tells that the job resumes a log which lists
 * tasks. */
const char *provenance_conflict(struct span stored, const struct provenance *job,
                                const struct task_record *task, bool is_amending);
