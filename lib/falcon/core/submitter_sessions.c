#include "falcon/core/submitter_sessions.h"

#include <sys/param.h>

#include "base/mem.h"
#include "falcon/core/lease.h"
#include "falcon/core/submitter_grants.h"
#include "falcon/core/submitter_stdin.h"

#define POLL_PERIOD (10 * MILLISECOND)

enum { SILENT_POLLS_MIN = 3 };

void submitter_sessions_start(struct submitter_sessions *sessions)
{
    sessions->submitter = sessions->attempts->submitter;
    sessions->next_heartbeat = sessions->next_loss = NEVER;
    submitter_set_sender(sessions->submitter, grants_seal_call, sessions);
}

static void close_connection(struct submitter_session *session)
{
    struct connection *connection = session->session.connection;
    session_attach(&session->session, NULL);
    if (connection)
        session->session.transport->close(connection);
}

static void forget(struct submitter_sessions *sessions, struct submitter_session *session)
{
    close_connection(session);
    if (session->liveness)
        sessions->transport->close(session->liveness);
    grants_end_reservation(sessions, session);
    session->executor->sessions--;
    sessions->fences_changed = true;
    idmap_remove(&sessions->by_id, session->key.session);
    LIST_REMOVE(session, link);
    session_free(&session->session);
    buf_free(&session->claims);
    free(session->reason);
    free(session);
}

void submitter_sessions_free(struct submitter_sessions *sessions)
{
    FOR_EACH_SESSION (session)
        forget(sessions, session);
    idmap_free(&sessions->by_id);
}

void submitter_sessions_finish(struct submitter_sessions *sessions)
{
    FOR_EACH_SESSION (session) {
        session->is_finishing = true;
        session_send(&session->session, &(struct message){.type = MESSAGE_FINISH});
    }
}

bool submitter_sessions_are_finished(const struct submitter_sessions *sessions)
{
    FOR_EACH_SESSION (session)
        if (session->is_finishing)
            return false;
    return true;
}

static void lose(struct submitter_sessions *sessions, struct submitter_session *session,
                 const char *reason)
{
    sessions->last_loss = sessions->attempts->now;
    session->executor->was_lost = true;
    session_send(&session->session, &(struct message){.type = MESSAGE_EXPIRED});
    grants_revoke(sessions, session, reason);
    forget(sessions, session);
}

static struct submitter_session *open_session(struct submitter_sessions *sessions,
                                              const struct message *hello)
{
    struct submitter_session *session = mem_new(struct submitter_session);
    *session = (struct submitter_session){
        .session.transport = sessions->transport,
        .executor = health_of(&sessions->attempts->health, sessions->attempts->now, hello),
        .key = call_batch_key(&sessions->keys, hello->session),
        .slots = hello->slots,
        .first_batch = 1,
        .fenced = sessions->fence};
    session->executor->sessions++;
    idmap_put(&sessions->by_id, hello->session, session);
    LIST_INSERT_HEAD(&sessions->all, session, link);
    if (sessions->lease_ns && sessions->next_heartbeat == NEVER)
        sessions->next_heartbeat = sessions->attempts->now + lease_heartbeat(sessions->lease_ns);
    session_send(&session->session, &sessions->job);
    return session;
}

/* Returns the session, or NULL if the connection has been turned away. */
static struct submitter_session *attach(struct submitter_sessions *sessions,
                                        struct connection *connection, const struct message *hello)
{
    const struct transport *transport = sessions->transport;
    struct submitter_session *session = idmap_get(&sessions->by_id, hello->session);
    if (session ? hello->generation <= session->generation : hello->generation > 0) {
        if (!session)
            session_send_on(transport, connection, &(struct message){.type = MESSAGE_EXPIRED});
        transport->close(connection);
        return NULL;
    }
    if (!session)
        session = open_session(sessions, hello);
    close_connection(session);
    session_attach(&session->session, connection);
    connection->owner = session;
    session->generation = hello->generation;
    session->lost_at = NEVER;
    return session;
}

static void attach_liveness(const struct submitter_sessions *sessions,
                            struct connection *connection, const struct message *message)
{
    struct submitter_session *session = idmap_get(&sessions->by_id, message->session);
    struct connection *unwanted = session ? session->liveness : connection;
    if (unwanted)
        sessions->transport->close(unwanted);
    if (session) {
        session->liveness = connection;
        connection->owner = session;
    }
}

static void answer_heartbeat(const struct submitter_sessions *sessions,
                             struct submitter_session *session, const struct message *heartbeat)
{
    bool is_hello = heartbeat->type == MESSAGE_HELLO;
    session->unanswered_stamp = 0;
    session_send(&session->session,
                 &(struct message){.type = is_hello ? MESSAGE_WELCOME : MESSAGE_PONG,
                                   .stamp = heartbeat->stamp,
                                   .time_ns = (uint64_t)sessions->attempts->now,
                                   .duration_ns = (uint64_t)sessions->lease_ns});
    if (is_hello)
        session_resume(&session->session);
    grants_send_receipt(session);
}

/* To an executor of one slot, a PONG means that the tasks which it gave back are queued again; see
 * executor_shedding.h. A second PING is answered at once, in case the switch is down. */
static void on_ping(struct submitter_sessions *sessions, struct submitter_session *session,
                    const struct message *ping)
{
    if (session->slots == 1 && !session->unanswered_stamp &&
        submitter_is_returning(sessions->submitter)) {
        session->unanswered_stamp = ping->stamp;
        sessions->owes_pongs = true;
    } else {
        answer_heartbeat(sessions, session, ping);
    }
}

static void send_owed_pongs(struct submitter_sessions *sessions)
{
    if (!sessions->owes_pongs || submitter_is_returning(sessions->submitter))
        return;
    sessions->owes_pongs = false;
    FOR_EACH_SESSION (session)
        if (session->unanswered_stamp)
            answer_heartbeat(sessions, session,
                             &(struct message){.stamp = session->unanswered_stamp});
}

static void handle(struct submitter_sessions *sessions, struct submitter_session *session,
                   const struct message *message)
{
    if (message->type == MESSAGE_HELLO) {
        answer_heartbeat(sessions, session, message);
    } else if (message->type == MESSAGE_PING) {
        on_ping(sessions, session, message);
    } else if (message->type == MESSAGE_BYE) {
        grants_revoke(sessions, session, NULL);
        forget(sessions, session);
        return;
    } else {
        grants_receive(sessions, session, message);
    }
    if (session->owes_blocks)
        submitter_stdin_advance(sessions, session);
}

void submitter_sessions_receive(struct submitter_sessions *sessions, int64_t now,
                                struct connection *connection, struct span bytes)
{
    struct message message;
    struct error error;
    sessions->attempts->now = now;
    if (sessions->attempts->failed)
        return;
    bool valid = message_decode(bytes, &message, &error);
    struct submitter_session *session = connection->owner;
    if (session && connection == session->liveness) { /* a BYE: the executor lives on */
        session->liveness = NULL;
        sessions->transport->close(connection);
        return;
    }
    if (!session && valid && message.type == MESSAGE_LIVENESS)
        attach_liveness(sessions, connection, &message);
    else if (!session && valid && message.type == MESSAGE_HELLO)
        session = attach(sessions, connection, &message);
    else if (!session)
        sessions->transport->close(connection);
    else if (valid && message.type == MESSAGE_HELLO)
        valid = error_system(&error, "it sent a second HELLO");
    if (!session)
        return;
    session->heard_at = now;
    session->silent_polls = 0;
    if (valid && session_receive(&session->session, &message, bytes.size, &error))
        handle(sessions, session, &message);
    else
        lose(sessions, session, error.text);
}

void submitter_sessions_disconnect(struct submitter_sessions *sessions, int64_t now,
                                   struct connection *connection, enum connection_end end,
                                   const char *reason)
{
    struct submitter_session *session = connection->owner;
    if (!session)
        return;
    if (connection == session->liveness)
        session->liveness = NULL;
    else
        session_attach(&session->session, NULL);
    if (end != CONNECTION_CLOSED && sessions->lease_ns)
        return;
    free(session->reason);
    session->reason = mem_strdup(reason);
    session->lost_at = now + LEASE_AFTER_CLOSE;
    sessions->next_loss = clock_min(sessions->next_loss, session->lost_at);
}

void submitter_sessions_receive_packet(struct submitter_sessions *sessions, int64_t now,
                                       const struct wire_packet *packet)
{
    struct attempts *attempts = sessions->attempts;
    attempts->now = now;
    submitter_receive(sessions->submitter, now, packet);
    if (wire_has_results(packet)) {
        grants_receive_batch(sessions, packet);
        return;
    }
    const struct task_record *oversized = submitter_take_oversized(sessions->submitter);
    if (oversized)
        attempts_explain_misfit(attempts, oversized);
    membership_receive(&attempts->health.membership, now, packet);
    struct task_record *task =
        packet->op == WIRE_COMPLETED && packet->tasks[0].job == sessions->job_id
            ? submitter_find_waiting(sessions->submitter, packet->tasks[0].serial)
            : NULL;
    if (task && !task->needs && packet->status == WIRE_UNSUITED &&
        submitter_is_stalled(sessions->submitter, task->seq))
        attempts_explain_wait(attempts, task);
    if (task && packet->status == WIRE_UNREACHABLE && task->failures)
        task->failures->unreachable++;
}

/* Is called for a session whose time is up. The submitter may itself have been suspended or paused,
 * so it polls a few more times for what has arrived before it declares the executor lost. */
static bool is_still_silent(const struct submitter_sessions *sessions,
                            struct submitter_session *session)
{
    session->silent_polls = sessions->paused ? 0 : session->silent_polls + 1;
    return session->silent_polls >= SILENT_POLLS_MIN;
}

static void lose_disconnected(struct submitter_sessions *sessions, int64_t now)
{
    sessions->next_loss = NEVER;
    FOR_EACH_SESSION (session) {
        if (session->lost_at <= now && is_still_silent(sessions, session))
            lose(sessions, session, session->reason);
        else
            sessions->next_loss =
                MIN(sessions->next_loss, MAX(session->lost_at, now + POLL_PERIOD));
    }
}

static void lose_silent(struct submitter_sessions *sessions, int64_t now)
{
    int64_t lease = sessions->lease_ns;
    FOR_EACH_SESSION (session)
        if (now >= lease_submitter_end(lease, session->heard_at) &&
            is_still_silent(sessions, session))
            lose(sessions, session, "it has hung, or is cut off");
    sessions->next_heartbeat = LIST_EMPTY(&sessions->all) ? NEVER : now + lease_heartbeat(lease);
}

bool submitter_sessions_poll(struct submitter_sessions *sessions, int64_t now,
                             struct wire_packet *packet)
{
    sessions->attempts->now = now;
    if (now >= sessions->next_loss)
        lose_disconnected(sessions, now);
    if (now >= sessions->next_heartbeat)
        lose_silent(sessions, now);
    send_owed_pongs(sessions);
    grants_answer_waiting(sessions);
    grants_revoke_reservations(sessions);
    attempts_warn_of_rested(sessions->attempts);
    if (submitter_poll(sessions->submitter, now, packet))
        return true;
    if (grants_advance_fences(sessions) && submitter_poll(sessions->submitter, now, packet))
        return true;
    return membership_poll(&sessions->attempts->health.membership, now, packet);
}

int64_t submitter_sessions_deadline(const struct submitter_sessions *sessions)
{
    return clock_min(submitter_deadline(sessions->submitter),
                     clock_min(sessions->next_heartbeat, sessions->next_loss));
}
