/* Detached jobs on disk: a numbered directory for each. falcon-state(5) describes the files.
 *
 * A job's runner holds its lock. So a job that has not ended and is not locked was interrupted,
 * whether by a signal or a reboot, and no process id has to be trusted. */
#pragma once

#include "falcon/submit/output/collector.h"
#include "falcon/submit/waiting.h"

enum store_state {
    STORE_WAITING, /* for other jobs */
    STORE_RUNNING,
    STORE_INTERRUPTED,
    /* These have ended. */
    STORE_SUCCEEDED,
    STORE_FAILED,
    STORE_ABORTED, /* by bad input or its surroundings */
    STORE_CANCELLED,
};

extern const char *const store_state_names[];

struct stored_job {
    uint64_t id;
    char *directory;
    int lock; /* -1 unless this process runs the job */
};

/* All that it takes to start the job again. The lists are words. */
struct store_recipe {
    struct buf arguments;
    struct buf environment;
    struct buf directory;
    mode_t umask;
    struct collector_options output;
};

struct store_report {
    enum store_state state;
    enum status status; /* once it has ended */
    uint64_t finished;
    uint64_t failed;
    int64_t submitted_s; /* since 1970 */
    int64_t ended_s;
    char *host;
    char *command;
};

/* Makes a job under a number that was never used, and holds its lock. It is listed only once it
 * has a recipe. */
bool store_create(const char *home, struct stored_job *job, struct error *error);
bool store_save_recipe(const struct stored_job *job, const struct store_recipe *recipe,
                       struct error *error);

/* `id` is as a user gave it. */
bool store_find(const char *home, const char *id, struct stored_job *job, struct error *error);

/* Every job's number, in order. The caller frees the array. */
bool store_list(const char *home, uint64_t **ids, size_t *count, struct error *error);

void store_release(struct stored_job *job);
void store_free_recipe(struct store_recipe *recipe);
void store_free_report(struct store_report *report);

/* The caller frees the path. */
char *store_path(const struct stored_job *job, const char *name);
bool store_has(const struct stored_job *job, const char *name);

bool store_load_recipe(const struct stored_job *job, struct store_recipe *recipe,
                       struct error *error);
bool store_read_report(const struct stored_job *job, struct store_report *report,
                       struct error *error);

/* Tells whether a runner holds the job's lock. The second returns false if that cannot be told. */
bool store_probe(const struct stored_job *job, bool *is_running, struct error *error);
bool store_is_running(const struct stored_job *job);

/* Makes a pause end when the job's runner does. */
void store_watch(const struct stored_job *job, struct waiting *waiting);

/* Takes the lock of a job that does not run. */
bool store_take(struct stored_job *job, struct error *error);

/* These need the lock. */
bool store_end(const struct stored_job *job, enum store_state state, enum status status,
               struct error *error);
bool store_mend_journal(const struct stored_job *job, struct error *error);
bool store_forget_failures(const struct stored_job *job, struct error *error);
bool store_reopen(const struct stored_job *job, struct error *error);
bool store_remove(const struct stored_job *job, struct error *error);

/* Notes that the job uses a switch that is not private, and tells whether it ever has. */
bool store_note_switch(const struct stored_job *job, struct error *error);
bool store_had_switch(const struct stored_job *job);

/* Leaves word for the runner, which may be on another host. */
bool store_ask_to_cancel(const struct stored_job *job, struct error *error);
