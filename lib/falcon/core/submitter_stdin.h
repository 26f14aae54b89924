/* Gets a task's stdin to its executor. A block goes in pieces after its grant, oldest task first,
 * and only as fast as the executor acknowledges them, which bounds the memory of the sessions. */
#pragma once

#include "falcon/core/submitter_sessions.h"

/* Sends the GRANT of a task that has a stdin, and as much of any block as may go now. */
void submitter_stdin_grant(const struct submitter_sessions *sessions,
                           struct submitter_session *session, struct task_record *task,
                           struct message grant);

/* Sends more of the session's blocks. Call it after each message while `owes_blocks` is set. */
void submitter_stdin_advance(const struct submitter_sessions *sessions,
                             struct submitter_session *session);
