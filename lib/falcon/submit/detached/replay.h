/* Prints what a detached job would have printed in the foreground. */
#pragma once

#include "falcon/submit/detached/store.h"
#include "falcon/submit/output/collector.h"

enum replay_form {
    REPLAY_AS_SUBMITTED,
    REPLAY_TAGGED,
    REPLAY_JSON,
};

/* Start from {0}. */
struct replay {
    const struct stored_job *job;
    char *job_name;
    struct collector_options output;
    bool omits_stdout; /* the runner's own, which is a summary among results that were asked for */
    struct loop *loop;
    struct printer *printer;
    struct spool_pool *pool;
    struct collector
        *collector;    /* it prints whole lines at once, in the order in which they come */
    int signal_number; /* SIGPIPE, once a function has failed for a closed pipe */
};

/* Call replay_end() even if this fails. */
bool replay_start(struct replay *replay, const struct stored_job *job, enum replay_form form,
                  struct error *error);
void replay_end(struct replay *replay);

/* Prints all of a job that has ended. Fails if its journal has fewer than `tasks`. */
bool replay_job(struct replay *replay, uint64_t tasks, struct error *error);

/* Prints a task from the journal, and frees it. */
bool replay_task(struct replay *replay, struct task_record *task, struct error *error);

/* These wait until the reader is not far behind, and until all has been written. */
bool replay_keep_pace(struct replay *replay, struct error *error);
bool replay_flush(struct replay *replay, struct error *error);

/* Prints one of the runner's own files, "stdout" or "stderr", from where `fd` stands. */
bool replay_runner_output(struct replay *replay, int fd, int to, struct error *error);
