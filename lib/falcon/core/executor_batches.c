#include "falcon/core/executor_batches.h"

#include <string.h>

enum { BATCH_HEAD_SIZE = offsetof(struct call_batch, results) };

void batches_flush(struct executor_sessions *sessions, struct executor_session *session)
{
    struct session_calls *calls = &session->calls;
    if (!calls->open.size)
        return;
    calls->open.number++;
    struct wire_packet packet;
    wire_clear(&packet, WIRE_COMPLETE);
    packet.tasks[0] = calls->destination;
    call_batch_seal(&calls->batch_key, &calls->open, &packet);
    executor_add_request(sessions->setup.executor, sessions->now, &packet);
    sessions->setup.host->send_packet(sessions->setup.context, &packet);

    buf_add(&calls->retained,
            (struct span){(const char *)&calls->open, BATCH_HEAD_SIZE + calls->open.size});
    calls->open.size = 0;
    LIST_REMOVE(session, calls.open_link);
}

void batches_add(struct executor_sessions *sessions, struct executor_session *session,
                 const struct wire_task *task, const struct call_result *result)
{
    struct session_calls *calls = &session->calls;
    if (!calls->open.size || !address_is_same(calls->destination.submitter, task->submitter) ||
        !call_batch_add(&calls->open, result)) {
        batches_flush(sessions, session);
        calls->destination = (struct wire_task){.job = task->job, .submitter = task->submitter};
        call_batch_add(&calls->open, result);
        LIST_INSERT_HEAD(&sessions->with_open_batch, session, calls.open_link);
    }
    calls->destination.serial++;
}

void batches_take_receipt(struct executor_session *session, uint64_t first, uint64_t last)
{
    struct buf *retained = &session->calls.retained;
    size_t offset = 0;
    for (struct call_batch head; offset < retained->size; offset += BATCH_HEAD_SIZE + head.size) {
        memcpy(&head, retained->data + offset, BATCH_HEAD_SIZE);
        if (head.number > last)
            break;
        struct span results = {retained->data + offset + BATCH_HEAD_SIZE, head.size};
        if (head.number < first)
            session_send(&session->session,
                         &(struct message){.type = MESSAGE_BATCH, .data = results});
    }
    buf_drop(retained, offset);
}

void batches_resend(struct executor_sessions *sessions, struct executor_session *session)
{
    batches_flush(sessions, session);
    batches_take_receipt(session, UINT64_MAX, UINT64_MAX);
}
