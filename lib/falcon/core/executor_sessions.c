#include "falcon/core/executor_sessions.h"

#include <sys/param.h>

#include "base/mem.h"
#include "falcon/core/executor_batches.h"
#include "falcon/core/executor_shedding.h"
#include "falcon/core/lease.h"

#define HANDSHAKE_WARNING (3 * SECOND)
#define HANDSHAKE_TIMEOUT (30 * SECOND)

/* This pause keeps the executor from spinning if a firewall resets each new connection. */
#define REDIAL_PAUSE (10 * MILLISECOND)

/* The liveness connection is dialled after a delay, so that a short job needs none. */
#define LIVENESS_DELAY (100 * MILLISECOND)
#define LIVENESS_RETRY (5 * SECOND)

/* A session that has held nothing for so long is closed, which ends its heartbeats. */
#define IDLE_TIMEOUT (45 * SECOND)

/* TCP waits ever longer before it sends again, so after this many heartbeats without a sign of
 * delivery, new connections are tried. */
enum { REDIAL_AFTER_HEARTBEATS = 3 };

/* Why a session ends, which decides how soon its tasks must. */
enum ending {
    ENDING_JOB_GONE,  /* nothing will start them again */
    ENDING_EXPIRED,   /* they may be running elsewhere already */
    ENDING_OUR_CHOICE /* the submitter waits for the connection to close, or for the lease */
};

#define FOR_EACH_SESSION(name) FOR_EACH (LIST, name, &sessions->all, link)

struct executor_sessions *executor_sessions_create(const struct executor_sessions_setup *setup)
{
    struct executor_sessions *sessions = mem_new(struct executor_sessions);
    sessions->setup = *setup;
    sessions->next_due = NEVER;
    TAILQ_INIT(&sessions->all_taken);
    TAILQ_INIT(&sessions->held_back);
    TAILQ_INIT(&sessions->orphans);
    TAILQ_INIT(&sessions->spare);
    return sessions;
}

static void close_each(const struct executor_session *session, struct connection **connections,
                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (connections[i])
            session->session.transport->close(connections[i]);
        connections[i] = NULL;
    }
}

static void destroy(struct executor_session *session)
{
    close_each(session, session->dials, EXECUTOR_DIALS_MAX);
    close_each(session, session->replaced, session->replaced_count);
    close_each(session, &session->session.connection, 1);
    close_each(session, &session->liveness, 1);
    LIST_REMOVE(session, link);
    claims_free(&session->running);
    session_free(&session->session);
    buf_free(&session->calls.retained);
    buf_free(&session->job_bytes);
    free(session->replaced);
    free(session);
}

static bool has_executions(const struct executor_session *session)
{
    return !TAILQ_EMPTY(&session->asking) || !TAILQ_EMPTY(&session->unclaimed) ||
           !TAILQ_EMPTY(&session->running);
}

/* Returns whether the session has no tasks or workers, and the submitter has acknowledged
 * everything. */
static bool is_settled(const struct executor_session *session)
{
    return !has_executions(session) && !session->workers.handle && !session->unanswered &&
           !session->calls.open.size && !session->calls.retained.size &&
           !session_unacknowledged_bytes(&session->session);
}

/* The liveness connection gets a BYE too, as its closing could overtake the BYE on the other. */
static void say_bye(struct executor_session *session)
{
    const struct message bye = {.type = MESSAGE_BYE};
    session_send(&session->session, &bye);
    if (session->liveness && session->has_sent_liveness)
        session_send_on(session->session.transport, session->liveness, &bye);
}

/* The session is destroyed by the next executor_sessions_advance() that finds its tasks gone. */
static void end(struct executor_sessions *sessions, struct executor_session *session,
                enum ending why, enum wire_status status)
{
    if (session->state == SESSION_ENDING)
        return;
    batches_resend(sessions, session);
    /* A WELCOME that is very late brings a lease that is over, but no result can be missing. */
    bool may_lack_results = session->has_started_task && sessions->now >= session->lease_end;
    bool is_whole = session->session.is_resumed && TAILQ_EMPTY(&session->unclaimed) &&
                    TAILQ_EMPTY(&session->running) && !may_lack_results;
    if (why == ENDING_OUR_CHOICE && is_whole)
        say_bye(session);
    if (why != ENDING_OUR_CHOICE) {
        session->lease_end = why == ENDING_EXPIRED ? sessions->now - LEASE_GRACE : NEVER;
        claims_renew(sessions, session);
    }
    session->state = SESSION_ENDING;
    close_each(session, session->dials, EXECUTOR_DIALS_MAX);
    claims_cancel(sessions, session, why != ENDING_OUR_CHOICE, status);
    executor_workers_end(sessions, &session->workers);
    if (sessions->reservation.session == session)
        reservation_advance(sessions);
    executor_wake_by(sessions, 0);
}

static void warn(struct executor_sessions *sessions, const struct executor_session *session,
                 const char *reason)
{
    sessions->last_warned_job = session->job_id;
    AUTO_FREE char *text = mem_printf("cannot serve the submitter at %s: %s",
                                      address_format(session->address).text, reason);
    sessions->setup.host->warn(sessions->setup.context, text);
}

/* Warns only once for a job, though each of its tasks meets the same trouble. */
static void warn_once(struct executor_sessions *sessions, const struct executor_session *session,
                      const char *reason)
{
    if (sessions->last_warned_job != session->job_id)
        warn(sessions, session, reason);
}

/* Self-fencing: once its lease has ended, a session starts nothing and ends what it runs. Returns
 * whether the session goes on. */
static bool check_lease(struct executor_sessions *sessions, struct executor_session *session)
{
    if (session->state != SESSION_ENDING && sessions->now >= session->lease_end) {
        if (has_executions(session))
            warn(sessions, session,
                 "it has not been reached for the length of its lease, so its tasks are ended");
        end(sessions, session, ENDING_OUR_CHOICE, WIRE_REFUSED);
    }
    return session->state != SESSION_ENDING;
}

static void set_lease_end(struct executor_sessions *sessions, struct executor_session *session,
                          int64_t end)
{
    session->lease_end = end;
    executor_wake_by(sessions, end);
    claims_renew(sessions, session);
}

static void confirm(struct executor_sessions *sessions, struct executor_session *session,
                    int64_t confirmed_at)
{
    if (confirmed_at <= session->confirmed_at || confirmed_at > sessions->now)
        return;
    session->confirmed_at = confirmed_at;
    set_lease_end(sessions, session, lease_executor_end(session->lease_ns, confirmed_at));
}

/* Earlier dials stay open, as a slow submitter may yet answer one. */
static void dial(struct executor_sessions *sessions, struct executor_session *session)
{
    struct connection **place = &session->dials[session->dial_count++ % EXECUTOR_DIALS_MAX];
    close_each(session, place, 1);
    *place = sessions->setup.host->dial(sessions->setup.context, session->job_id, session->address);
    (*place)->owner = session;
    session->next_dial = sessions->now + lease_heartbeat(session->lease_ns) / 2;
}

static struct executor_session *open_session(struct executor_sessions *sessions, uint64_t job,
                                             struct address address)
{
    const struct executor_sessions_setup *setup = &sessions->setup;
    struct executor_session *session = mem_new(struct executor_session);
    session->session.transport = setup->host->transport;
    session->id = setup->id + ++sessions->opened;
    session->job_id = job;
    session->address = address;
    session->lease_end = NEVER;
    session->opened_at = sessions->now;
    session->calls.keys = setup->host->keys_of(setup->context, job);
    session->calls.batch_key = call_batch_key(&session->calls.keys, session->id);
    session->workers = (struct executor_workers){.job = &session->job, .session = session};
    claims_start_session(session);
    LIST_INSERT_HEAD(&sessions->all, session, link);
    dial(sessions, session);
    session->next_heartbeat = sessions->now + lease_heartbeat(0);
    executor_wake_by(sessions, session->next_heartbeat);
    return session;
}

static struct executor_session *find_primary(struct executor_sessions *sessions, uint64_t job)
{
    FOR_EACH_SESSION (session)
        if (session->job_id == job && session->is_primary && check_lease(sessions, session))
            return session;
    return NULL;
}

/* A forged task may name a false address for its job. So each address gets a session of its own,
 * until one submitter has been authenticated. */
static struct executor_session *session_for(struct executor_sessions *sessions,
                                            const struct wire_task *task)
{
    struct executor_session *primary = find_primary(sessions, task->job);
    if (primary && primary != LIST_FIRST(&sessions->all)) {
        LIST_REMOVE(primary, link);
        LIST_INSERT_HEAD(&sessions->all, primary, link);
    }
    if (primary)
        return primary;
    struct address address = sessions->setup.host->locate(sessions->setup.context, task);
    FOR_EACH_SESSION (session)
        if (session->job_id == task->job && session->state == SESSION_OPENING &&
            address_is_same(session->address, address))
            return session;
    return open_session(sessions, task->job, address);
}

static bool forget_connection(struct connection **connections, size_t count,
                              const struct connection *connection)
{
    for (size_t i = 0; i < count; i++) {
        if (connections[i] == connection) {
            connections[i] = NULL;
            return true;
        }
    }
    return false;
}

static void say_hello(const struct executor_sessions *sessions, struct executor_session *session)
{
    struct amounts capacity;
    AUTO(buf_free) struct buf encoded = {0};
    ledger_get_capacity(executor_ledger(sessions->setup.executor), sessions->now, &capacity);
    amounts_encode(&capacity, &encoded);
    session_send(&session->session,
                 &(struct message){.type = MESSAGE_HELLO,
                                   .session = session->id,
                                   .executor = sessions->setup.id,
                                   .generation = session->generation++,
                                   .stamp = (uint64_t)sessions->now,
                                   .node = sessions->setup.node,
                                   .tags = sessions->setup.provided,
                                   .slots = executor_slots(sessions->setup.executor),
                                   .data = buf_span(&encoded)});
}

void executor_sessions_connect(struct executor_sessions *sessions, int64_t now,
                               struct connection *connection)
{
    struct executor_session *session = connection->owner;
    sessions->now = now;
    if (!check_lease(sessions, session))
        return;
    if (connection == session->liveness) {
        session->has_sent_liveness = true;
        session_send_on(session->session.transport, connection,
                        &(struct message){.type = MESSAGE_LIVENESS, .session = session->id});
        return;
    }
    forget_connection(session->dials, EXECUTOR_DIALS_MAX, connection);
    close_each(session, session->dials, EXECUTOR_DIALS_MAX);
    if (session->session.connection) {
        session->replaced =
            mem_grow(session->replaced, session->replaced_count, sizeof(struct connection *));
        session->replaced[session->replaced_count++] = session->session.connection;
    }
    session_attach(&session->session, connection);
    say_hello(sessions, session);
    session->next_dial = now + REDIAL_AFTER_HEARTBEATS * lease_heartbeat(session->lease_ns);
    if (session->state == SESSION_OPENING) /* the submitter has had nothing yet */
        session_resume(&session->session);
}

static void on_welcome(struct executor_sessions *sessions, struct executor_session *session,
                       const struct message *welcome)
{
    close_each(session, session->dials, EXECUTOR_DIALS_MAX);
    close_each(session, session->replaced, session->replaced_count);
    if (!session->session.is_resumed)
        session_resume(&session->session);
    if (session->state != SESSION_OPENING)
        return;
    session->is_primary = !find_primary(sessions, session->job_id);
    session->state = SESSION_OPEN;
    session->liveness_due = welcome->duration_ns ? sessions->now + LIVENESS_DELAY : NEVER;
    executor_wake_by(sessions, session->liveness_due);
    session->lease_ns = (int64_t)welcome->duration_ns;
    session->next_heartbeat =
        clock_min(session->next_heartbeat, sessions->now + lease_heartbeat(session->lease_ns));
    executor_wake_by(sessions, session->next_heartbeat);
    set_lease_end(sessions, session, lease_executor_end(session->lease_ns, session->confirmed_at));
}

static bool is_described(const struct executor_session *session, const struct message *grant)
{
    if (grant->type == MESSAGE_CALL && !grant->name.size)
        return claims_has_worker(session, grant->number);
    return grant->type != MESSAGE_GRANT || session->job.type == MESSAGE_JOB;
}

static bool handle(struct executor_sessions *sessions, struct executor_session *session,
                   const struct message *message, struct span bytes, struct error *error)
{
    if (message->type == MESSAGE_EXPIRED) {
        if (has_executions(session))
            warn(sessions, session, "it has given this executor up, so its tasks are ended");
        end(sessions, session, ENDING_EXPIRED, WIRE_REFUSED);
        return true;
    }
    if (message->type == MESSAGE_WELCOME)
        on_welcome(sessions, session, message);
    if (session->state != SESSION_OPEN)
        return error_system(error, "it did not begin with WELCOME");
    if (message->type == MESSAGE_WELCOME || message->type == MESSAGE_PONG) {
        session->answered_stamp = (int64_t)message->stamp;
        confirm(sessions, session, (int64_t)message->stamp);
        replay_set_clock(&session->calls.window, (int64_t)message->stamp,
                         (int64_t)message->time_ns);
    } else if (message->type == MESSAGE_JOB && session->job.type != MESSAGE_JOB) {
        buf_add(&session->job_bytes, bytes);
        message_decode(buf_span(&session->job_bytes), &session->job, error);
    } else if (message->type == MESSAGE_CONTEXT) {
        executor_workers_take_context(&session->workers, message);
    } else if (message->type == MESSAGE_FINISH) {
        executor_workers_finish(sessions, &session->workers);
    } else if (!is_described(session, message)) {
        return error_system(error, "it granted a task before describing the job");
    }
    if (check_lease(sessions, session))
        claims_receive(sessions, session, message);
    return true;
}

void executor_sessions_receive(struct executor_sessions *sessions, int64_t now,
                               struct connection *connection, struct span bytes)
{
    struct executor_session *session = connection->owner;
    sessions->now = now;
    if (connection != session->session.connection || !check_lease(sessions, session))
        return;
    struct message message;
    struct error error;
    if (message_decode(bytes, &message, &error) &&
        session_receive(&session->session, &message, bytes.size, &error) &&
        handle(sessions, session, &message, bytes, &error))
        return;
    warn_once(sessions, session, error.text);
    end(sessions, session, ENDING_OUR_CHOICE, WIRE_REFUSED);
}

static void fail_opening(struct executor_sessions *sessions, struct executor_session *session,
                         enum connection_end how, const char *reason)
{
    if (how == CONNECTION_FAILED && !session->generation)
        warn_once(sessions, session, reason);
    else if (!session->generation && !sessions->setup.is_private)
        warn_once(sessions, session,
                  "the call was refused; its job has ended, or a firewall is in the way");
    end(sessions, session, ENDING_JOB_GONE, session->generation ? WIRE_REFUSED : WIRE_UNREACHABLE);
}

void executor_sessions_disconnect(struct executor_sessions *sessions, int64_t now,
                                  struct connection *connection, enum connection_end how,
                                  const char *reason)
{
    struct executor_session *session = connection->owner;
    sessions->now = now;
    if (forget_connection(session->replaced, session->replaced_count, connection))
        return;
    if (forget_connection(&session->liveness, 1, connection)) {
        session->liveness_due = now + LIVENESS_RETRY;
        return;
    }
    bool was_dial = forget_connection(session->dials, EXECUTOR_DIALS_MAX, connection);
    if (!was_dial)
        session_attach(&session->session, NULL);
    if (!check_lease(sessions, session))
        return;
    /* While another connection is open, a refusal more likely comes from a firewall. */
    bool is_gone =
        !session->session.connection && (how == CONNECTION_CLOSED || how == CONNECTION_REFUSED);
    if (session->state == SESSION_OPENING) {
        fail_opening(sessions, session, how, reason);
    } else if (is_gone) {
        end(sessions, session, ENDING_JOB_GONE, WIRE_REFUSED);
    } else if (!was_dial) {
        session->next_dial = clock_min(session->next_dial, now + REDIAL_PAUSE);
        executor_wake_by(sessions, now);
    }
}

/* The submitter's host confirms heartbeats even while the submitter is suspended. */
static void send_heartbeat(struct executor_sessions *sessions, struct executor_session *session)
{
    struct connection *connection = session->session.connection;
    session->next_heartbeat = sessions->now + lease_heartbeat(session->lease_ns);
    if (!connection)
        return;
    session_send(&session->session,
                 &(struct message){.type = MESSAGE_PING, .stamp = (uint64_t)sessions->now});
    confirm(sessions, session, sessions->setup.host->confirm(connection, sessions->now));
}

/* A submitter that is suspended before its WELCOME is waited for like any other. */
static void advance_opening(struct executor_sessions *sessions, struct executor_session *session)
{
    if (sessions->now >= session->next_heartbeat)
        send_heartbeat(sessions, session);
    executor_wake_by(sessions, session->next_heartbeat);
    int64_t silence = sessions->now - MAX(session->opened_at, session->confirmed_at);
    if (sessions->setup.is_private)
        return;
    if (silence >= HANDSHAKE_WARNING && !session->generation) {
        warn_once(sessions, session, "it does not answer; check that no firewall is in the way");
        if (sessions->now >= session->next_dial)
            dial(sessions, session);
    }
    if (silence >= HANDSHAKE_TIMEOUT)
        end(sessions, session, ENDING_OUR_CHOICE, WIRE_UNREACHABLE);
}

static void keep_liveness(struct executor_sessions *sessions, struct executor_session *session)
{
    if (sessions->now >= session->liveness_due) {
        session->liveness =
            sessions->setup.host->dial(sessions->setup.context, session->job_id, session->address);
        session->liveness->owner = session;
        session->has_sent_liveness = false;
        session->liveness_due = NEVER;
    }
    executor_wake_by(sessions, session->liveness_due);
}

static void advance_open(struct executor_sessions *sessions, struct executor_session *session)
{
    int64_t now = sessions->now;
    if (now >= session->next_heartbeat)
        send_heartbeat(sessions, session);
    if (sessions->is_draining && !has_executions(session)) {
        batches_resend(sessions, session);
        if (session->workers.handle)
            executor_workers_finish(sessions, &session->workers);
    }
    bool is_cut_off =
        !session->session.connection ||
        (session->lease_ns && now - session->confirmed_at >
                                  REDIAL_AFTER_HEARTBEATS * lease_heartbeat(session->lease_ns));
    if (!is_settled(session) || sessions->reservation.session == session)
        session->used_at = now;
    else if (is_cut_off || now - session->used_at >= IDLE_TIMEOUT)
        end(sessions, session, ENDING_OUR_CHOICE, WIRE_REFUSED);
    if (session->state == SESSION_OPEN && is_cut_off && now >= session->next_dial)
        dial(sessions, session);
    executor_wake_by(sessions, clock_min(session->next_heartbeat, session->lease_end));
    if (is_cut_off)
        executor_wake_by(sessions, session->next_dial);
    else if (session->state == SESSION_OPEN)
        keep_liveness(sessions, session);
}

static void do_what_is_due(struct executor_sessions *sessions)
{
    sessions->next_due = NEVER;
    claims_release_held_back(sessions, sessions->is_draining ? NEVER : sessions->now);
    FOR_EACH_SESSION (session) {
        if (check_lease(sessions, session)) {
            claims_advance(sessions, session);
            (session->state == SESSION_OPEN ? advance_open : advance_opening)(sessions, session);
        }
        if (session->state == SESSION_ENDING && !has_executions(session))
            destroy(session);
    }
}

/* Returns whether a task could start before an earlier one whose claim is unanswered: as a call
 * that needs no claim, or through another submitter's quicker answer. */
static bool would_overtake(const struct executor_sessions *sessions,
                           const struct executor_session *session,
                           const struct executor_assignment *next)
{
    const struct execution *last = TAILQ_LAST(&sessions->all_taken, execution_list);
    if (last && last->session && last->session != session && last->list == &last->session->asking)
        return true;
    return !TAILQ_EMPTY(&session->asking) && next->full && call_is_present(&next->detail);
}

/* A task that may not be claimed ahead keeps the later ones waiting too, or they would take each
 * slot that comes free. */
static void take_assigned(struct executor_sessions *sessions)
{
    struct executor *executor = sessions->setup.executor;
    for (const struct executor_assignment *next; (next = executor_next(executor));) {
        struct executor_session *session = session_for(sessions, &next->task);
        session->used_at = sessions->now;
        if (executor_is_full(executor) &&
            (session->job.type != MESSAGE_JOB || session->job.flags & MESSAGE_NO_PREFETCH))
            break;
        if (executor_keeps_order(executor) && would_overtake(sessions, session, next))
            break;
        executor_take(executor);
        claims_serve(sessions, session, next);
    }
}

int64_t executor_sessions_advance(struct executor_sessions *sessions, int64_t now)
{
    struct executor *executor = sessions->setup.executor;
    sessions->now = now;
    if (now >= sessions->next_due || sessions->is_draining)
        do_what_is_due(sessions);
    take_assigned(sessions);
    struct wire_task reserved;
    if (executor_take_reserved(executor, &reserved))
        reservation_start(sessions, session_for(sessions, &reserved), &reserved);
    reservation_advance(sessions);
    shedding_advance(sessions);
    while (!LIST_EMPTY(&sessions->with_open_batch))
        batches_flush(sessions, LIST_FIRST(&sessions->with_open_batch));
    for (struct wire_packet packet; executor_poll(executor, sessions->now, &packet);)
        sessions->setup.host->send_packet(sessions->setup.context, &packet);
    return clock_min(sessions->next_due, executor_deadline(executor));
}

void executor_sessions_drain(struct executor_sessions *sessions)
{
    if (sessions->is_draining)
        return;
    sessions->is_draining = true;
    executor_leave(sessions->setup.executor);
    claims_give_back(sessions, executor_shed(sessions->setup.executor, sessions->now));
    FOR_EACH_SESSION (session)
        session_send(&session->session, &(struct message){.type = MESSAGE_DRAINING});
}

void executor_sessions_cancel(struct executor_sessions *sessions)
{
    executor_sessions_drain(sessions);
    FOR_EACH_SESSION (session)
        end(sessions, session, ENDING_OUR_CHOICE, WIRE_REFUSED);
}

bool executor_sessions_have_undelivered(const struct executor_sessions *sessions)
{
    FOR_EACH_SESSION (session) {
        if (session->state == SESSION_ENDING || !session->generation || is_settled(session))
            continue;
        if (session->calls.retained.size || session->workers.handle ||
            !session->session.is_resumed ||
            !sessions->setup.host->is_delivered(session->session.connection))
            return true;
    }
    return false;
}

void executor_sessions_destroy(struct executor_sessions *sessions)
{
    if (!sessions)
        return;
    executor_sessions_cancel(sessions);
    FOR_EACH_SESSION (session)
        destroy(session);
    claims_free(&sessions->held_back);
    claims_free(&sessions->orphans);
    claims_free(&sessions->spare);
    free(sessions);
}
