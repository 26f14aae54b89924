#include "falcon/core/session.h"

#include "base/bytes.h"

enum { LENGTH_SIZE = 4, ACK_AFTER_BYTES = 128 * 1024, IDLE_LOG_MAX = 4096 };

void session_free(struct session *session)
{
    buf_free(&session->log);
}

static struct span logged_at(const struct session *session, size_t offset)
{
    const char *at = session->log.data + offset;
    return (struct span){at + LENGTH_SIZE, bytes_get(at, LENGTH_SIZE)};
}

void session_send_on(const struct transport *transport, struct connection *connection,
                     const struct message *message)
{
    struct buf bytes = {0};
    message_encode(message, &bytes);
    transport->send(connection, buf_span(&bytes), false);
    buf_free(&bytes);
}

void session_send(struct session *session, const struct message *message)
{
    if (!(message->type & MESSAGE_SEQUENCED)) {
        struct message with_count = *message;
        with_count.received = session->received;
        session->unreported_bytes = 0;
        if (session->connection)
            session_send_on(session->transport, session->connection, &with_count);
        return;
    }
    struct buf *log = &session->log;
    size_t offset = log->size;
    buf_add(log, (struct span){(char[LENGTH_SIZE]){0}, LENGTH_SIZE});
    message_encode(message, log);
    bytes_put(log->data + offset, LENGTH_SIZE, log->size - offset - LENGTH_SIZE);
    session->sent++;
    /* A result is mostly followed by its slot's next claim. Together they wake the peer once. */
    if (session->is_resumed)
        session->transport->send(session->connection, logged_at(session, offset),
                                 message->type == MESSAGE_RESULT);
}

static bool take_acknowledgement(struct session *session, uint64_t count, struct error *error)
{
    if (count > session->sent)
        return error_system(error, "it acknowledged a message that was never sent");
    for (; session->acknowledged < count; session->acknowledged++)
        session->log_start += LENGTH_SIZE + logged_at(session, session->log_start).size;
    if (session->log_start > session->log.size / 2) {
        buf_drop(&session->log, session->log_start);
        session->log_start = 0;
    }
    return true;
}

bool session_receive(struct session *session, const struct message *message, size_t size,
                     struct error *error)
{
    if (!(message->type & MESSAGE_SEQUENCED)) {
        if (!session->log.size && session->log.capacity > IDLE_LOG_MAX)
            buf_free(&session->log);
        return take_acknowledgement(session, message->received, error);
    }
    session->received++;
    session->unreported_bytes += LENGTH_SIZE + size;
    /* The sender of a block waits for this, and may have a small window. */
    if (session->unreported_bytes >= ACK_AFTER_BYTES || message->type == MESSAGE_INPUT ||
        message_missing_input(message))
        session_send(session, &(struct message){.type = MESSAGE_ACK});
    return true;
}

void session_attach(struct session *session, struct connection *connection)
{
    session->connection = connection;
    session->is_resumed = false;
}

void session_resume(struct session *session)
{
    session->is_resumed = true;
    for (size_t offset = session->log_start; offset < session->log.size;) {
        struct span message = logged_at(session, offset);
        session->transport->send(session->connection, message, false);
        offset += LENGTH_SIZE + message.size;
    }
}
