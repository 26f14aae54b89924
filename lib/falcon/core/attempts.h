/* What becomes of a task as it starts, ends or is lost: it is finished, or queued again. Only an
 * attempt that ran and failed by itself costs a retry. */
#pragma once

#include "falcon/core/health.h"
#include "falcon/core/submitter.h"

/* So that a task which kills or signals its executor cannot do so to them all. */
enum { ATTEMPTS_LOSSES_MAX = 3, ATTEMPTS_INTERRUPTIONS_MAX = 10 };

/* When a task is started again. */
struct attempts_rules {
    uint16_t retries;  /* after it fails */
    bool at_most_once; /* not even after its executor is lost */
};

/* Hears of each task before anything else follows from it. A failure ends the job. */
struct attempts_observer {
    bool (*started)(void *context, const struct task *task, struct error *error); /* may be NULL */
    bool (*wrote)(void *context, struct task *task, int fd, struct span data, struct error *error);
    /* Is called once for each task, before its executor's next claim is read. It may free the task.
     * `node` lasts as long as the job. */
    bool (*finished)(void *context, struct task *task, const char *node, struct error *error);
    error_warner *warn;
    void *context;
    void (*discard)(struct task *task); /* the output of an attempt that is repeated; may be NULL */
    /* Is asked before a command is granted, unless it is NULL. If it returns false, the claim is
     * refused, and the task is forgotten until it is added again. */
    bool (*may_start)(void *context, struct task *task);
};

/* Set the first three members, and keep the next two up to date. */
struct attempts {
    struct submitter *submitter;
    struct attempts_rules rules;
    struct attempts_observer observer;
    int64_t now;
    int64_t date_offset; /* of the date over `now` */

    struct health health;
    int64_t last_activity; /* when a task last started or ended */
    bool failed;           /* after which nothing is reported, as output may have been lost */
    struct error failure;

    uint64_t explained[16]; /* a ring of the tags that tasks were said to wait for */
    size_t explained_count;
};

/* How an attempt ended, as a RESULT or a batch tells it. */
struct attempts_outcome {
    struct task_result result;
    unsigned flags;
    int64_t started_at; /* by the executor's calendar, or 0 if it is not told */
    struct span data;   /* a function's result, or why the task could not start */
};

/* These take a task that the submitter has as running. */

void attempts_start(struct attempts *attempts, struct task *task, struct executor_health *executor);
void attempts_add_output(struct attempts *attempts, struct task *task, int fd, struct span data);

/* Returns whether the executor is rested from now on. */
bool attempts_end(struct attempts *attempts, struct task *task, struct executor_health *executor,
                  const struct attempts_outcome *outcome);

/* The executor has not started it after all. */
void attempts_decline(struct attempts *attempts, struct task *task);
void attempts_lose(struct attempts *attempts, struct task *task, const char *node,
                   const char *reason);

/* For HEALTH_GIVE_UP: the last attempt that could not start counts as a failure. */
void attempts_give_up(struct attempts *attempts, struct task *task);

/* These take a task that is not running. */

/* Counts an attempt for a call that may have started unclaimed on an executor that is lost. */
void attempts_count_lost_call(struct task *task);

/* Fails a task that the submitter never had, as one that could not start on `node`. */
void attempts_refuse(struct attempts *attempts, struct task *task, const char *node,
                     const char *why);

/* Says that a task waits for its requirements, unless that has been said of them. */
void attempts_explain_wait(struct attempts *attempts, const struct task *task);

/* Names the executors that have been rested. */
void attempts_warn_of_rested(struct attempts *attempts);
