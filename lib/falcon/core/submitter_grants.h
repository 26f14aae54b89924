/* A submitter's answers to what executors say about tasks. It grants or refuses each claim, takes
 * in output and results, and fences a call that may be lost before it is sent again. */
#pragma once

#include "falcon/core/submitter_state.h"

/* Puts a function's call into its task's packet, unless the call must be claimed. */
submitter_sender grants_seal_call;

/* These take a message about tasks, and a batch of results that came through the switch. */
void grants_receive(struct submitter_sessions *sessions, struct submitter_session *session,
                    const struct message *message);
void grants_receive_batch(const struct submitter_sessions *sessions,
                          const struct wire_packet *packet);

/* Answers the claims that have waited for fewer tasks to run. */
void grants_answer_waiting(struct submitter_sessions *sessions);

/* Takes back a session's tasks. They count as lost for `reason`, or with NULL as never started. */
void grants_revoke(const struct submitter_sessions *sessions, struct submitter_session *session,
                   const char *reason);

/* Tells the executor which batches have arrived. It then sends the earlier ones that it has. */
void grants_send_receipt(struct submitter_session *session);

/* Starts a fence if one is needed, and ends those that every executor has answered. Returns whether
 * there may be tasks to send again. */
bool grants_advance_fences(struct submitter_sessions *sessions);
