/* The directories of detached jobs, one for each job number. falcon-state(5) describes them.
 *
 * The process that runs a job, its runner, holds the job's lock. So a job that has not ended and is
 * not locked was interrupted, by a signal or a reboot, and no process id has to be trusted. */
#pragma once

#include "falcon/submit/waiting.h"
#include "io/file.h"

struct stored_job {
    uint64_t id;
    char *directory;
    int lock; /* -1 unless this process runs the job */
};

/* Makes a job under a number that was never used, and takes its lock. The job is listed only after
 * store_save_submission(). */
bool store_create(const char *state_dir, struct stored_job *job, struct error *error);

/* Finds the job whose number a user gave as `id`. Call store_release() even if this fails. */
bool store_find(const char *state_dir, const char *id, struct stored_job *job, struct error *error);
void store_release(struct stored_job *job);

/* Gives every job's number, in order. The caller frees the array. */
bool store_list(const char *state_dir, uint64_t **ids, size_t *count, struct error *error);

/* These return the path of one of the job's files, and whether it exists. */
struct file_path store_path(const struct stored_job *job, const char *name);
bool store_has(const struct stored_job *job, const char *name);

/* These tell whether a runner holds the job's lock. The second says no if it cannot tell. */
bool store_probe(const struct stored_job *job, bool *is_running, struct error *error);
bool store_is_running(const struct stored_job *job);

/* Makes waiting_pause() return when the job's runner ends. */
void store_watch(const struct stored_job *job, struct waiting *waiting);

/* Takes the lock of a job. Fails if the job is running. */
bool store_take(struct stored_job *job, struct error *error);

/* These need the lock. The first removes the files that mark the job as ended or cancelled. */
bool store_reopen(const struct stored_job *job, struct error *error);
bool store_remove(const struct stored_job *job, struct error *error);
