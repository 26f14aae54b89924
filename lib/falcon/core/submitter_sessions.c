#include "falcon/core/submitter_sessions.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "falcon/core/grant.h"
#include "falcon/core/lease.h"

/* For how long a refused executor leaves the slot unused, so that the task goes to another. */
#define PREFERENCE_HOLD (5 * MILLISECOND)
#define AVOIDANCE_HOLD (100 * MILLISECOND)

#define LOOK_PERIOD (10 * MILLISECOND)

enum { SILENT_LOOKS_MIN = 3, RECEIPT_AFTER_BATCHES = 512 };

struct submitter_session {
    struct session session;
    struct executor_health *executor;
    uint64_t generation;
    LIST_HEAD(task_list, task) tasks;
    struct buf claims; /* the serials of those that wait for the limit, oldest first */

    int64_t heard_at;
    unsigned silent_looks;
    int64_t lost_at; /* after its connection was closed, and otherwise NEVER */
    char *reason;

    struct call_batch_key key; /* and the session's id */
    uint64_t first_batch;      /* of the unbroken run that has come through the switch */
    uint64_t last_batch;
    uint32_t fenced;
    LIST_ENTRY(submitter_session) link;
};

struct submitter_sessions {
    struct submitter_sessions_setup setup;
    struct attempts *attempts;
    struct submitter *submitter;
    struct idmap by_id;
    LIST_HEAD(session_list, submitter_session) all;
    bool have_existed;
    bool paused;
    bool has_limit;
    bool is_below_slots;
    size_t limit;
    submitter_sessions_gate *gate; /* may be NULL */
    int64_t next_beat;
    int64_t next_loss;
    int64_t last_loss;

    uint32_t fence; /* the last that was started */
    bool fence_has_news;

    char last_name[FALCON_NAME_MAX + 1]; /* the function that was last called, and its id */
    uint64_t last_function;
    struct call_keystream keystream;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_SESSION(name)                                                                     \
    for (struct submitter_session *name = LIST_FIRST(&sessions->all), *following = NULL;           \
         (name) && (following = LIST_NEXT(name, link), true); (name) = following)
// NOLINTEND(bugprone-macro-parentheses)

/* A call that must be timed stays here to be claimed. */
static bool on_first_sending(void *context, void *sent, int64_t now, struct wire_detail *detail)
{
    struct submitter_sessions *sessions = context;
    struct task *task = sent;
    task->submitted_at = task->submitted_at ? task->submitted_at : now;
    if (!detail || !task->is_function || task->timeout_ns || sessions->setup.claims_calls ||
        sessions->is_below_slots)
        return false;
    if (!sessions->last_function || strcmp(sessions->last_name, task->argv.data) != 0) {
        struct span name = task_function_name(task);
        memcpy(sessions->last_name, name.data, name.size + 1);
        sessions->last_function = call_function_id(name);
    }
    call_seal(&sessions->setup.keys, &sessions->keystream, task->seq,
              &(struct call){sessions->last_function, now, task_function_argument(task)}, detail);
    return true;
}

struct submitter_sessions *submitter_sessions_create(const struct submitter_sessions_setup *setup)
{
    struct submitter_sessions *sessions = mem_new(struct submitter_sessions);
    *sessions = (struct submitter_sessions){.setup = *setup,
                                            .attempts = setup->attempts,
                                            .submitter = setup->attempts->submitter,
                                            .next_beat = NEVER,
                                            .next_loss = NEVER};
    submitter_set_sender(sessions->submitter, on_first_sending, sessions);
    return sessions;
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
    session->executor->sessions--;
    sessions->fence_has_news = true;
    idmap_remove(&sessions->by_id, session->key.session);
    LIST_REMOVE(session, link);
    session_free(&session->session);
    buf_free(&session->claims);
    free(session->reason);
    free(session);
}

void submitter_sessions_destroy(struct submitter_sessions *sessions)
{
    if (!sessions)
        return;
    FOR_EACH_SESSION (session)
        forget(sessions, session);
    idmap_free(&sessions->by_id);
    free(sessions);
}

static void give(struct submitter_session *session, struct task *task)
{
    task->session = session;
    LIST_INSERT_HEAD(&session->tasks, task, session_link);
}

static void take_back(struct task *task)
{
    LIST_REMOVE(task, session_link);
    task->session = NULL;
}

static void lose(struct submitter_sessions *sessions, struct submitter_session *session,
                 const char *reason)
{
    sessions->last_loss = sessions->attempts->now;
    session->executor->was_lost = true;
    session_send(&session->session, &(struct message){.type = MESSAGE_EXPIRED});
    for (struct task *task = LIST_FIRST(&session->tasks), *next = NULL; task; task = next) {
        next = LIST_NEXT(task, session_link);
        take_back(task);
        attempts_lose(sessions->attempts, task, session->executor->node, reason);
    }
    forget(sessions, session);
}

static void refuse(struct submitter_session *session, uint64_t serial, int64_t hold_ns)
{
    session_send(&session->session, &(struct message){.type = MESSAGE_REFUSE,
                                                      .serial = serial,
                                                      .duration_ns = (uint64_t)hold_ns});
}

/* An executor whose session has ended forgets which calls it has started. If it is given a second
 * copy of one, the first may still be running, until that session is over here too. */
static bool may_have_started(const struct submitter_sessions *sessions,
                             const struct submitter_session *session, const struct task *task)
{
    return (session->executor->was_lost || session->executor->sessions > 1) &&
           submitter_has_call_out(sessions->submitter, task->seq);
}

static void on_claim(struct submitter_sessions *sessions, struct submitter_session *session,
                     uint64_t serial)
{
    struct attempts *attempts = sessions->attempts;
    struct task *task = submitter_find_waiting(sessions->submitter, serial);
    /* The switch goes by hashes of the tags. */
    bool suits =
        task && placement_is_met(buf_span(&task->required), buf_span(&session->executor->provided));
    if (task && !suits)
        attempts_explain_wait(attempts, task);
    if (!suits || may_have_started(sessions, session, task)) {
        refuse(session, serial, 0);
        return;
    }
    enum health_verdict verdict =
        health_judge(&attempts->health, attempts->now, task, session->executor);
    if (verdict == HEALTH_HOPELESS) {
        refuse(session, serial, 0);
        attempts_give_up(attempts, submitter_claim(sessions->submitter, serial));
    } else if (verdict != HEALTH_GRANT) {
        refuse(session, serial, verdict == HEALTH_AVOID ? AVOIDANCE_HOLD : PREFERENCE_HOLD);
        submitter_resend(sessions->submitter, serial);
    } else if (sessions->gate && !task->is_function &&
               !sessions->gate(attempts->observer.context, task)) {
        refuse(session, serial, 0);
        submitter_claim(sessions->submitter, serial);
        submitter_finish(sessions->submitter, serial);
    } else {
        give(session, submitter_claim(sessions->submitter, serial));
        attempts_start(attempts, task, session->executor);
        if (!attempts->failed)
            grant_send(&session->session, task);
    }
}

static void answer_waiting_claims(struct submitter_sessions *sessions,
                                  struct submitter_session *session)
{
    while (session->claims.size && session->session.connection &&
           submitter_running(sessions->submitter) < sessions->limit) {
        uint64_t serial = 0;
        memcpy(&serial, session->claims.data, sizeof serial);
        buf_drop(&session->claims, sizeof serial);
        on_claim(sessions, session, serial);
    }
}

static void on_hold(const struct submitter_sessions *sessions, struct submitter_session *session,
                    uint64_t serial)
{
    struct task *task = submitter_adopt(sessions->submitter, serial);
    if (!task)
        return;
    give(session, task);
    attempts_start(sessions->attempts, task, session->executor);
}

static void end_attempt(const struct submitter_sessions *sessions,
                        struct submitter_session *session, struct task *task,
                        const struct attempts_outcome *outcome)
{
    if (attempts_end(sessions->attempts, task, session->executor, outcome))
        session_send(&session->session, &(struct message){.type = MESSAGE_REST});
}

/* A batch may come twice: through the switch, and over the connection. */
static void take_results(const struct submitter_sessions *sessions,
                         struct submitter_session *session, struct span results)
{
    for (struct call_result call; call_batch_next(&results, &call);) {
        struct task *task = submitter_adopt(sessions->submitter, call.serial);
        if (!task)
            continue;
        attempts_start(sessions->attempts, task, session->executor);
        end_attempt(sessions, session, task,
                    &(struct attempts_outcome){.result = {.exit = call.exit, .run_ns = call.run_ns},
                                               .started_at = call.started_at,
                                               .data = call.data});
    }
}

/* Only a replay by someone with the token makes an executor speak of a task that is not its own. */
static void on_task_message(const struct submitter_sessions *sessions,
                            struct submitter_session *session, const struct message *message)
{
    struct task *task = submitter_find_running(sessions->submitter, message->serial);
    if (!task || task->session != session)
        return;
    if (message->type == MESSAGE_OUTPUT) {
        attempts_add_output(sessions->attempts, task, (int)message->fd, message->data);
        return;
    }
    take_back(task);
    if (message->type == MESSAGE_DECLINE) {
        attempts_decline(sessions->attempts, task);
        return;
    }
    end_attempt(sessions, session, task,
                &(struct attempts_outcome){{.cause = (enum message_cause)message->cause,
                                            .exit = (int)message->exit,
                                            .signal = (int)message->signal,
                                            .run_ns = (int64_t)message->run_ns},
                                           (unsigned)message->flags,
                                           (int64_t)message->time_ns,
                                           message->data});
}

/* The executor forgets these batches, and sends the earlier ones that it still has. */
static void send_receipt(struct submitter_session *session)
{
    if (session->first_batch <= session->last_batch)
        session_send(&session->session, &(struct message){.type = MESSAGE_RECEIPT,
                                                          .first = session->first_batch,
                                                          .number = session->last_batch});
    session->first_batch = session->last_batch + 1;
}

static void on_batch_packet(const struct submitter_sessions *sessions,
                            const struct wire_packet *packet)
{
    struct submitter_session *session = idmap_get(&sessions->by_id, call_batch_session(packet));
    struct call_batch batch;
    if (!session || !call_batch_open(&session->key, packet, &batch))
        return;
    if (batch.number > session->last_batch + 1) {
        send_receipt(session);
        session->first_batch = batch.number;
    }
    if (batch.number > session->last_batch)
        session->last_batch = batch.number;
    if (session->last_batch + 1 - session->first_batch >= RECEIPT_AFTER_BATCHES)
        send_receipt(session);
    take_results(sessions, session, (struct span){batch.results, batch.size});
}

void submitter_sessions_receive_packet(struct submitter_sessions *sessions, int64_t now,
                                       const struct wire_packet *packet)
{
    struct attempts *attempts = sessions->attempts;
    attempts->now = now;
    submitter_receive(sessions->submitter, now, packet);
    if (wire_has_results(packet)) {
        on_batch_packet(sessions, packet);
        return;
    }
    census_receive(&attempts->health.census, now, packet);
    struct task *task =
        packet->op == WIRE_COMPLETED && packet->tasks[0].job == sessions->setup.job_id
            ? submitter_find_waiting(sessions->submitter, packet->tasks[0].serial)
            : NULL;
    if (task && packet->status == WIRE_UNSUITED &&
        submitter_is_stalled(sessions->submitter, task->seq))
        attempts_explain_wait(attempts, task);
    if (task && packet->status == WIRE_UNREACHABLE && task->setbacks)
        task->setbacks->unreachable++;
}

static struct submitter_session *open_session(struct submitter_sessions *sessions,
                                              const struct message *hello)
{
    struct submitter_session *session = mem_new(struct submitter_session);
    *session =
        (struct submitter_session){.session.transport = sessions->setup.transport,
                                   .executor = health_of(&sessions->attempts->health, hello),
                                   .key = call_batch_key(&sessions->setup.keys, hello->session),
                                   .first_batch = 1,
                                   .fenced = sessions->fence};
    session->executor->sessions++;
    idmap_put(&sessions->by_id, hello->session, session);
    LIST_INSERT_HEAD(&sessions->all, session, link);
    sessions->have_existed = true;
    if (sessions->setup.lease_ns && sessions->next_beat == NEVER)
        sessions->next_beat = sessions->attempts->now + lease_beat(sessions->setup.lease_ns);
    session_send(&session->session, &sessions->setup.job);
    return session;
}

/* Returns the session, or NULL if the connection has been turned away. */
static struct submitter_session *attach(struct submitter_sessions *sessions,
                                        struct connection *connection, const struct message *hello)
{
    const struct transport *transport = sessions->setup.transport;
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

static void answer_heartbeat(const struct submitter_sessions *sessions,
                             struct submitter_session *session, const struct message *heartbeat)
{
    bool is_hello = heartbeat->type == MESSAGE_HELLO;
    session_send(&session->session,
                 &(struct message){.type = is_hello ? MESSAGE_WELCOME : MESSAGE_PONG,
                                   .stamp = heartbeat->stamp,
                                   .time_ns = (uint64_t)sessions->attempts->now,
                                   .duration_ns = (uint64_t)sessions->setup.lease_ns});
    if (is_hello)
        session_resume(&session->session);
    send_receipt(session);
}

/* The executor has reported every task that it has started. */
static void on_bye(struct submitter_sessions *sessions, struct submitter_session *session)
{
    for (struct task *task = LIST_FIRST(&session->tasks), *next = NULL; task; task = next) {
        next = LIST_NEXT(task, session_link);
        take_back(task);
        attempts_decline(sessions->attempts, task);
    }
    forget(sessions, session);
}

static void handle(struct submitter_sessions *sessions, struct submitter_session *session,
                   const struct message *message)
{
    switch (message->type) {
    case MESSAGE_HELLO:
    case MESSAGE_PING:
        answer_heartbeat(sessions, session, message);
        break;
    case MESSAGE_CLAIM:
        if (sessions->has_limit)
            buf_add(&session->claims,
                    (struct span){(const char *)&message->serial, sizeof message->serial});
        else
            on_claim(sessions, session, message->serial);
        break;
    case MESSAGE_HOLD:
        on_hold(sessions, session, message->serial);
        break;
    case MESSAGE_OUTPUT:
    case MESSAGE_RESULT:
    case MESSAGE_DECLINE:
        on_task_message(sessions, session, message);
        break;
    case MESSAGE_BATCH:
        take_results(sessions, session, message->data);
        break;
    case MESSAGE_FENCED:
        session->fenced = (uint32_t)message->number;
        sessions->fence_has_news = true;
        break;
    case MESSAGE_DRAINING:
        session->executor->is_draining = true;
        break;
    case MESSAGE_BYE:
        on_bye(sessions, session);
        break;
    default:
        break;
    }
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
    if (!session && valid && message.type == MESSAGE_HELLO)
        session = attach(sessions, connection, &message);
    else if (!session)
        sessions->setup.transport->close(connection);
    else if (valid && message.type == MESSAGE_HELLO)
        valid = error_system(&error, "it sent a second HELLO");
    if (!session)
        return;
    session->heard_at = now;
    session->silent_looks = 0;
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
    session_attach(&session->session, NULL);
    if (end != CONNECTION_CLOSED && sessions->setup.lease_ns)
        return;
    free(session->reason);
    session->reason = mem_strdup(reason);
    session->lost_at = now + LEASE_AFTER_CLOSE;
    sessions->next_loss = clock_min(sessions->next_loss, session->lost_at);
}

/* For a session whose time is up. A submitter that was itself suspended, or was not reading, looks
 * at what has arrived a few more times before it blames anyone. */
static bool is_still_silent(const struct submitter_sessions *sessions,
                            struct submitter_session *session)
{
    session->silent_looks = sessions->paused ? 0 : session->silent_looks + 1;
    return session->silent_looks >= SILENT_LOOKS_MIN;
}

static void lose_disconnected(struct submitter_sessions *sessions, int64_t now)
{
    sessions->next_loss = NEVER;
    FOR_EACH_SESSION (session) {
        if (session->lost_at <= now && is_still_silent(sessions, session))
            lose(sessions, session, session->reason);
        else
            sessions->next_loss =
                MIN(sessions->next_loss, MAX(session->lost_at, now + LOOK_PERIOD));
    }
}

static void lose_silent(struct submitter_sessions *sessions, int64_t now)
{
    int64_t lease = sessions->setup.lease_ns;
    FOR_EACH_SESSION (session)
        if (now >= lease_submitter_end(lease, session->heard_at) &&
            is_still_silent(sessions, session))
            lose(sessions, session, "it has hung, or is cut off");
    sessions->next_beat = LIST_EMPTY(&sessions->all) ? NEVER : now + lease_beat(lease);
}

static void start_fence(struct submitter_sessions *sessions)
{
    struct buf serials = {0};
    if (submitter_start_fence(sessions->submitter, sessions->fence + 1, &serials)) {
        sessions->fence++;
        sessions->fence_has_news = true;
        FOR_EACH_SESSION (session) {
            send_receipt(session);
            session_send(&session->session, &(struct message){.type = MESSAGE_FENCE,
                                                              .number = sessions->fence,
                                                              .data = buf_span(&serials)});
        }
    }
    buf_free(&serials);
}

/* No executor that lives has started the call, and one that is lost cannot say. */
static void on_missing_call(void *context, void *task)
{
    const struct submitter_sessions *sessions = context;
    if (sessions->last_loss >= ((struct task *)task)->submitted_at)
        attempts_count_lost_call(task);
}

static void end_answered_fences(struct submitter_sessions *sessions)
{
    uint32_t owed = 0;
    FOR_EACH_SESSION (session)
        if (sessions->fence - session->fenced > owed)
            owed = sessions->fence - session->fenced;
    sessions->fence_has_news = false;
    submitter_end_fence(sessions->submitter, sessions->fence - owed, on_missing_call, sessions);
}

bool submitter_sessions_poll(struct submitter_sessions *sessions, int64_t now,
                             struct wire_packet *packet)
{
    sessions->attempts->now = now;
    if (now >= sessions->next_loss)
        lose_disconnected(sessions, now);
    if (now >= sessions->next_beat)
        lose_silent(sessions, now);
    if (sessions->has_limit) {
        FOR_EACH_SESSION(session)
        answer_waiting_claims(sessions, session);
    }
    attempts_name_rested(sessions->attempts);
    if (submitter_poll(sessions->submitter, now, packet))
        return true;
    start_fence(sessions);
    if (sessions->fence_has_news) {
        end_answered_fences(sessions);
        if (submitter_poll(sessions->submitter, now, packet))
            return true;
    }
    return census_poll(&sessions->attempts->health.census, now, packet);
}

int64_t submitter_sessions_deadline(const struct submitter_sessions *sessions)
{
    return clock_min(submitter_deadline(sessions->submitter),
                     clock_min(sessions->next_beat, sessions->next_loss));
}

void submitter_sessions_pause(struct submitter_sessions *sessions, bool paused)
{
    sessions->paused = paused;
}

void submitter_sessions_limit(struct submitter_sessions *sessions, size_t limit,
                              bool is_below_slots)
{
    sessions->has_limit = true;
    sessions->limit = limit;
    sessions->is_below_slots = is_below_slots;
}

void submitter_sessions_set_gate(struct submitter_sessions *sessions, submitter_sessions_gate *gate)
{
    sessions->gate = gate;
}

bool submitter_sessions_exist(const struct submitter_sessions *sessions)
{
    return !LIST_EMPTY(&sessions->all);
}

bool submitter_sessions_have_existed(const struct submitter_sessions *sessions)
{
    return sessions->have_existed;
}
