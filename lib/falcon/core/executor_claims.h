/* The life of a task on an executor, from its assignment by the switch to its result.
 *
 * A command is claimed: the executor asks the submitter for it, and starts it once it is granted. A
 * function call that is authentic, recent and not seen before starts unclaimed. Its submitter hears
 * of it only when it returns, has run for long, or is named in a fence.
 *
 * A task that was fetched ahead goes the same way, and then waits in the host for a slot. If it
 * waits too long, it is withdrawn and given back to its submitter. */
#pragma once

#include <sys/queue.h>

#include "falcon/core/executor.h"
#include "falcon/core/executor_workers.h"
#include "falcon/proto/amounts.h"
#include "falcon/proto/call.h"
#include "falcon/proto/message.h"

/* A task that holds a slot or waits for one. The host may read the first three members, and set
 * the next two. */
struct execution {
    struct wire_task task;
    struct amounts *needs; /* what is booked for it, or NULL if it asks for nothing */
    int64_t lease_end;     /* when it must be told to stop, because another attempt may follow */
    void *handle;
    int64_t ended_at; /* if the host reports the end some time after it; or 0 */

    struct executor_session *session; /* NULL once no submitter has to wait for its end */
    struct execution_list *list;
    uint64_t tags;
    int64_t deadline;
    int64_t taken_at;
    int64_t claimed_at;     /* 0 unless it was claimed over an open session */
    uint64_t missing_input; /* the bytes of its block that have yet to come */
    bool has_long_input;    /* so long that it would be a waste to give the task back */
    bool is_command;
    bool is_assigned; /* it came from the switch, which is owed a completion */
    TAILQ_ENTRY(execution) link;
    TAILQ_ENTRY(execution) age_link;
};

/* Returns the workers of the execution's job. Call it only while the host is asked to start it. */
struct executor_workers *execution_workers(const struct execution *execution);

/* Returns false if the submitter is so far behind that the host should wait for `resume`. */
bool execution_may_write(const struct execution *execution);
void execution_write(struct execution *execution, int fd, struct span data);

/* These report how a task has ended, and free the execution. `result` needs no type or serial. */
void execution_end(struct executor_sessions *sessions, int64_t now, struct execution *execution,
                   struct message *result);
void execution_return(struct executor_sessions *sessions, int64_t now, struct execution *execution,
                      const struct call_result *result);

/* Reports a task that could not start here, and frees the execution. `why` becomes its stderr. */
void execution_fail(struct executor_sessions *sessions, int64_t now, struct execution *execution,
                    int exit, unsigned flags, const char *why);

/* Hands back a task for which the node has no room now. Its slot stays unused for a moment. */
void execution_decline(struct executor_sessions *sessions, int64_t now,
                       struct execution *execution);

/* Reports a granted function that does not return. It keeps its slot until it does. */
void execution_abandon(struct executor_sessions *sessions, struct execution *execution,
                       struct message *result);

/* Only the core calls the functions below. */

void claims_start_session(struct executor_session *session);

/* Claims or starts a task that the switch has assigned. */
void claims_serve(struct executor_sessions *sessions, struct executor_session *session,
                  const struct executor_assignment *assigned);

/* Claims the task of a reservation, whose needs are booked now. */
void claims_claim_reserved(struct executor_sessions *sessions, struct executor_session *session,
                           const struct wire_task *task, struct amounts *needs);
void claims_receive(struct executor_sessions *sessions, struct executor_session *session,
                    const struct message *message);

/* Returns whether the job has a worker, and its context of this number has arrived, unless that is
 * 0. */
bool claims_has_worker(const struct executor_session *session, uint64_t context);

/* Gives up to `count` tasks that have not started back to their submitters, newest first. */
void claims_give_back(struct executor_sessions *sessions, size_t count);
void claims_advance(struct executor_sessions *sessions, struct executor_session *session);
void claims_release_held_back(struct executor_sessions *sessions, int64_t now);

/* Passes the session's `lease_end` on to its executions. */
void claims_renew(const struct executor_sessions *sessions, const struct executor_session *session);

/* Gives up the claims and cancels the running tasks. With `orphan`, those leave the session, which
 * can then be freed before they end. */
void claims_cancel(struct executor_sessions *sessions, struct executor_session *session,
                   bool orphan, enum wire_status status);
void claims_free(struct execution_list *list);
