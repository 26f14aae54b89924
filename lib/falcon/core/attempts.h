/* The retry policy. When an attempt at a task ends or is lost, this module decides whether the task
 * is finished or queued again. Only an attempt that ran and failed by itself uses up a retry. */
#pragma once

#include "falcon/core/health.h"
#include "falcon/core/submitter.h"

/* These limits keep a task that kills or signals its executor from doing so to every executor. */
enum { ATTEMPTS_LOSSES_MAX = 3, ATTEMPTS_INTERRUPTIONS_MAX = 10 };

/* The job's rules for starting a task again. */
struct attempts_rules {
    uint16_t retries;  /* after it fails */
    bool at_most_once; /* never rerun a task, even if its executor is lost */
};

/* The callbacks through which the job learns what its tasks do. One that fails ends the job. */
struct attempts_observer {
    bool (*started)(void *context, const struct task_record *task,
                    struct error *error); /* may be NULL */
    bool (*wrote)(void *context, struct task_record *task, int fd, struct span data,
                  struct error *error);
    /* Is called once for each task, before its executor's next claim is read. It may free the task.
     * `node` lasts as long as the job. */
    bool (*finished)(void *context, struct task_record *task, const char *node,
                     struct error *error);
    error_warner *warn;
    void *context;
    void (*discard)(struct task_record *task); /* drops a repeated attempt's output; may be NULL */
    /* Is asked before a command is granted, unless it is NULL. If it returns false, the claim is
     * refused, and the task is forgotten until it is added again. */
    bool (*may_start)(void *context, struct task_record *task);
    /* Takes what a worker has written to stderr while it had no task. May be NULL. */
    void (*worker_wrote)(void *context, struct span data);
    /* A call's result is given as stdout even if the call has failed. */
    bool keeps_result_apart;
};

/* Set the first three members, and keep the next two up to date. */
struct attempts {
    struct submitter *submitter;
    struct attempts_rules rules;
    struct attempts_observer observer;
    int64_t now;
    int64_t date_offset; /* the wall clock less `now` */

    struct health health;
    int64_t last_activity; /* when a task last started or ended */
    bool failed;           /* a callback has failed, and nothing more is reported */
    struct error failure;
    bool has_surplus; /* a worker's answers may have gone to the wrong tasks */

    uint64_t explained[16]; /* a ring of the tags that have been warned about */
    size_t explained_count;
};

/* How an attempt ended, as a RESULT or a batch tells it. */
struct attempts_outcome {
    struct task_result result;
    unsigned flags;
    int64_t started_at; /* by the executor's wall clock, or 0 if unknown */
    struct span data;   /* a function's result, or why the task could not start */
};

/* These take a task that the submitter has as running. */

void attempts_start(struct attempts *attempts, struct task_record *task,
                    struct executor_health *executor);
void attempts_add_output(struct attempts *attempts, struct task_record *task, int fd,
                         struct span data);

/* Returns whether the executor is rested from now on; see health.h. */
bool attempts_end(struct attempts *attempts, struct task_record *task,
                  struct executor_health *executor, const struct attempts_outcome *outcome);

/* These take back a task that was never started, and one whose executor is lost. */
void attempts_decline(struct attempts *attempts, struct task_record *task);
void attempts_lose(struct attempts *attempts, struct task_record *task, const char *node,
                   const char *reason);

/* Counts the last attempt that could not start as a failure, after HEALTH_GIVE_UP. */
void attempts_give_up(struct attempts *attempts, struct task_record *task);

/* These take a task that is not running. */

/* Fails a task that was never submitted, as one that could not start on `node`. */
void attempts_refuse(struct attempts *attempts, struct task_record *task, const char *node,
                     const char *program, const char *why);

/* Warns that a task waits for an executor with its tags, once for each set of tags. */
void attempts_explain_wait(struct attempts *attempts, const struct task_record *task);

/* Warns that no executor could ever run a task. */
void attempts_explain_misfit(const struct attempts *attempts, const struct task_record *task);

/* Appends what an executor must have for the task, as in "2 GPUs, and --provide ssd". */
void attempts_describe_demands(const struct task_record *task, struct buf *out);

/* Fails the job, because of what its worker has done on `node`. */
void attempts_fail_worker(struct attempts *attempts, const char *node, struct span why);

void attempts_warn_of_rested(struct attempts *attempts);
