/* Sends the results of unclaimed calls to their submitter, in batches that go through the switch.
 * The switch may lose a batch, so each is kept until the submitter has sent a receipt for it. */
#pragma once

#include "falcon/core/executor_state.h"

void batches_add(struct executor_sessions *sessions, struct executor_session *session,
                 const struct wire_task *task, const struct call_result *result);

/* Sends the open batch, if there is one, through the switch. */
void batches_flush(struct executor_sessions *sessions, struct executor_session *session);

/* Forgets the batches up to `last`. Those before `first` were lost, and go over the connection. */
void batches_take_receipt(struct executor_session *session, uint64_t first, uint64_t last);

/* Sends every result that has no receipt over the connection. */
void batches_resend(struct executor_sessions *sessions, struct executor_session *session);
