/* How a task that the switch has assigned to an executor comes to start, or is given up.
 *
 * A command is claimed: the executor asks the submitter for it, and starts it once it is granted. A
 * function call that is authentic, recent and not seen before starts unclaimed. Its submitter hears
 * of it only when it returns, has run for long, or is named in a fence.
 *
 * A task that was fetched ahead goes the same way, and then waits in the host for a slot. If it
 * waits too long, it is withdrawn and given back to its submitter. */
#pragma once

#include "falcon/core/execution.h"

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
