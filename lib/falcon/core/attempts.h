/* What becomes of a task as it starts, ends or is lost: it is finished, or queued again. */
#pragma once

#include "falcon/core/submitter.h"
#include "falcon/core/task.h"
#include "falcon/proto/call.h"

/* So that a task which kills its executor cannot kill them all. */
enum { ATTEMPTS_LOSSES_MAX = 3 };

/* When a task is started again. */
struct attempts_rules {
    uint16_t retries;  /* after it fails */
    bool at_most_once; /* not even after its executor is lost */
};

/* Hears of each task before anything else follows from it. A failure ends the job. */
struct attempts_observer {
    bool (*started)(void *context, const struct task *task, struct error *error); /* may be NULL */
    bool (*wrote)(void *context, struct task *task, int fd, struct span data, struct error *error);
    /* Once for each task, before its executor's next claim is read. It may free the task. */
    bool (*finished)(void *context, struct task *task, const char *node, struct error *error);
    error_warner *warn;
    void *context;
    void (*discard)(struct task *task); /* the output of an attempt that is repeated; may be NULL */
};

/* Set the first three members. */
struct attempts {
    struct submitter *submitter;
    struct attempts_rules rules;
    struct attempts_observer observer;

    int64_t last_activity; /* when a task last started or ended */
    int64_t last_hang_up;  /* of an executor */
    bool failed;           /* after which nothing is reported, as output may have been lost */
    struct error failure;

    uint64_t explained[16]; /* a ring of the tags that tasks were said to wait for */
    size_t explained_count;
};

/* These take a task that the submitter has as running. */

/* `vanished` is as submitter_find_waiting() gave it. */
void attempts_start(struct attempts *attempts, struct task *task, bool vanished);
void attempts_add_output(struct attempts *attempts, struct task *task, int fd, struct span data);
void attempts_end(struct attempts *attempts, struct task *task, const char *node,
                  struct task_result result);
void attempts_end_call(struct attempts *attempts, struct task *task, const char *node,
                       enum message_cause cause, const struct call_result *result);
void attempts_decline(struct attempts *attempts, struct task *task);
void attempts_lose(struct attempts *attempts, struct task *task, const char *node,
                   const char *reason);

/* Takes the results of unclaimed calls, if the packet has any and they are authentic. */
void attempts_take_results(struct attempts *attempts, const struct call_keys *keys,
                           const struct wire_packet *packet, int64_t now);

/* Fails a task that the submitter never had, as one that could not start. */
void attempts_refuse(struct attempts *attempts, struct task *task, const char *why);

/* Says that a task waits for its requirements, unless that has been said of them. */
void attempts_explain_wait(struct attempts *attempts, const struct task *task);
