#include "falcon/core/submitter_grants.h"

#include <string.h>
#include <sys/param.h>

#include "falcon/core/replay_window.h"
#include "falcon/core/submitter_stdin.h"
#include "falcon/proto/fit.h"

/* For how long a refused executor leaves the slot unused, so that the task goes to another. */
#define PREFERENCE_HOLD (5 * MILLISECOND)
#define AVOIDANCE_HOLD (100 * MILLISECOND)

enum { RECEIPT_AFTER_BATCHES = 512 };

static uint64_t context_number(const struct task_record *task)
{
    return task->context ? task->context->number : 0;
}

static uint64_t function_id(struct submitter_sessions *sessions, const struct task_record *task)
{
    if (task->is_for_worker)
        return call_worker_id(context_number(task));
    if (!sessions->last_function || strcmp(sessions->last_name, task->argv.data) != 0) {
        struct span name = task_function_name(task);
        memcpy(sessions->last_name, name.data, name.size + 1);
        sessions->last_function = call_function_id(name);
    }
    return sessions->last_function;
}

/* Only a grant carries a timeout or a long argument, so a call with either must be claimed. */
bool grants_seal_call(void *context, void *sent, int64_t now, struct wire_detail *detail)
{
    struct submitter_sessions *sessions = context;
    struct task_record *task = sent;
    task->submitted_at = task->submitted_at ? task->submitted_at : now;
    if (!detail || !task->is_function || task->timeout_ns || sessions->claims_calls ||
        sessions->is_below_slots || submitter_has_limit(sessions->submitter))
        return false;
    struct span argument = task_function_argument(task);
    /* A task that has waited for predecessors may be behind an executor's replay window. */
    if (argument.size > FALCON_ARGUMENT_MAX ||
        task->seq + REPLAY_SERIALS / 2 < sessions->newest_sealed)
        return false;
    if (task->seq > sessions->newest_sealed)
        sessions->newest_sealed = task->seq;
    call_seal(&sessions->keys, &sessions->keystream, task->seq,
              &(struct call){function_id(sessions, task), now, argument}, detail);
    return true;
}

static void give(struct submitter_session *session, struct task_record *task)
{
    task->session = session;
    LIST_INSERT_HEAD(&session->tasks, task, session_link);
}

static void take_back(struct task_record *task)
{
    LIST_REMOVE(task, session_link);
    task->session = NULL;
}

static void send_grant(const struct submitter_sessions *sessions, struct submitter_session *session,
                       struct task_record *task, uint64_t claimed)
{
    const struct context *context = task->context;
    if (context && context_must_send(&session->contexts, context))
        session_send(&session->session, &(struct message){.type = MESSAGE_CONTEXT,
                                                          .number = context->number,
                                                          .data = {context->data, context->size}});
    struct message grant = {.type = task->is_function ? MESSAGE_CALL : MESSAGE_GRANT,
                            .serial = task->seq,
                            .first = claimed == task->seq ? 0 : claimed,
                            .flags = (task->needs ? MESSAGE_SIZED : 0) |
                                     (sessions->has_needs ? MESSAGE_JOB_SIZED : 0),
                            .attempt = task->attempts,
                            .duration_ns = (uint64_t)task->timeout_ns,
                            .argv = buf_span(&task->argv),
                            .slot_marks = buf_span(&task->slot_marks),
                            .cwd = buf_span(&task->cwd),
                            .env = buf_span(&task->env)};
    if (task->is_function) {
        grant.flags |= task->losses ? MESSAGE_ISOLATED : 0; /* it may have killed its executor */
        grant.name = task_function_name(task);
        grant.data = task_function_argument(task);
        grant.number = context_number(task);
    }
    struct buf guarded = {0};
    if (task->guard || task->shell_guard) {
        task_add_guard(task, &guarded);
        grant.argv = buf_span(&guarded);
    }
    if (task->input)
        submitter_stdin_grant(sessions, session, task, grant);
    else
        session_send(&session->session, &grant);
    buf_free(&guarded);
}

static void refuse(struct submitter_session *session, uint64_t serial, int64_t hold_ns)
{
    session_send(&session->session, &(struct message){.type = MESSAGE_REFUSE,
                                                      .serial = serial,
                                                      .duration_ns = (uint64_t)hold_ns});
}

/* An executor forgets which calls it has started when its session ends. If it claims a second copy
 * of one, the first may still be running until the submitter has ended that session too. */
static bool may_have_started(const struct submitter_sessions *sessions,
                             const struct submitter_session *session,
                             const struct task_record *task)
{
    return (session->executor->was_lost || session->executor->sessions > 1) &&
           submitter_has_call_out(sessions->submitter, task->seq);
}

void grants_end_reservation(const struct submitter_sessions *sessions,
                            struct submitter_session *session)
{
    if (session->reserved)
        submitter_unreserve(sessions->submitter, session->reserved);
    session->reserved = NULL;
}

void grants_revoke_reservations(struct submitter_sessions *sessions)
{
    if (!submitter_take_overreserved(sessions->submitter))
        return;
    FOR_EACH_SESSION (session) {
        if (!session->reserved || !submitter_is_overreserved(session->reserved))
            continue;
        grants_end_reservation(sessions, session);
        session_send(&session->session, &(struct message){.type = MESSAGE_UNRESERVED,
                                                          .serial = session->reserved_serial});
    }
}

/* The switch compares only hashes of the tags, and anyone with its token can alter the needs. */
static bool suits(const struct submitter_session *session, const struct task_record *task,
                  uint64_t digest)
{
    return fit_digest(task->needs) == digest &&
           placement_is_met(buf_span(&task->required), buf_span(&session->executor->provided));
}

static void on_reserve(const struct submitter_sessions *sessions, struct submitter_session *session,
                       const struct message *message)
{
    grants_end_reservation(sessions, session);
    if (!message->serial)
        return;
    const struct task_record *task = submitter_find_waiting(sessions->submitter, message->serial);
    int64_t waited = 0;
    if (task && task->needs && suits(session, task, message->digest))
        session->reserved = submitter_reserve(sessions->submitter, task->seq, &waited);
    session->reserved_serial = message->serial;
    session_send(
        &session->session,
        &(struct message){.type = session->reserved ? MESSAGE_RESERVED : MESSAGE_UNRESERVED,
                          .serial = message->serial,
                          .duration_ns = (uint64_t)waited,
                          .flags = task ? MESSAGE_UNNEEDED : 0});
}

static bool claims_reserved(const struct submitter_session *session, struct grants_claim claim)
{
    return session->reserved && claim.serial == session->reserved_serial;
}

/* Reserved room goes to the oldest task of its class, as the first may have started elsewhere. */
static struct task_record *task_of(const struct submitter_sessions *sessions,
                                   const struct submitter_session *session,
                                   struct grants_claim claim)
{
    if (!claims_reserved(session, claim))
        return submitter_find_waiting(sessions->submitter, claim.serial);
    const struct task_class_entry *oldest = task_class_oldest(session->reserved);
    return oldest ? oldest->task : NULL;
}

static bool is_out_of_time(const struct submitter_sessions *sessions,
                           const struct task_record *task)
{
    return task->needs && task->needs->time_ns && sessions->ends_at &&
           sessions->ends_at - sessions->attempts->now < task->needs->time_ns;
}

/* Takes a task out of the queue without an attempt. */
static void withdraw(struct submitter *submitter, uint64_t serial)
{
    submitter_claim(submitter, serial);
    submitter_finish(submitter, serial);
}

static void on_claim(struct submitter_sessions *sessions, struct submitter_session *session,
                     struct grants_claim claim)
{
    struct attempts *attempts = sessions->attempts;
    struct submitter *submitter = sessions->submitter;
    struct task_record *task = task_of(sessions, session, claim);
    bool was_reserved = claims_reserved(session, claim);
    if (was_reserved)
        grants_end_reservation(sessions, session);
    bool is_suited = task && suits(session, task, claim.digest);
    if (task && !is_suited && task->required.size)
        attempts_explain_wait(attempts, task);
    if (!is_suited || may_have_started(sessions, session, task)) {
        refuse(session, claim.serial, 0);
        return;
    }
    if (submitter_is_at_limit(submitter, task->seq)) {
        refuse(session, claim.serial, 0);
        if (was_reserved)
            submitter_keep_place(submitter, task->seq);
        submitter_put_off(submitter, task->seq);
        return;
    }
    enum health_verdict verdict =
        health_check_claim(&attempts->health, attempts->now, task, session->executor);
    if (verdict == HEALTH_GIVE_UP) {
        refuse(session, claim.serial, 0);
        attempts_give_up(attempts, submitter_claim(submitter, task->seq));
    } else if (verdict != HEALTH_GRANT) {
        refuse(session, claim.serial,
               verdict == HEALTH_PREFER_ANOTHER ? PREFERENCE_HOLD : AVOIDANCE_HOLD);
        submitter_resend(submitter, task->seq);
    } else if (is_out_of_time(sessions, task)) {
        refuse(session, claim.serial, 0);
        withdraw(submitter, task->seq);
        attempts_refuse(attempts, task, session->executor->node, "falcon-exec",
                        "the allocation ends sooner than the task's time request");
    } else if (attempts->observer.may_start && !task->is_function &&
               !attempts->observer.may_start(attempts->observer.context, task)) {
        refuse(session, claim.serial, 0);
        withdraw(submitter, task->seq);
    } else {
        give(session, submitter_claim(submitter, task->seq));
        attempts_start(attempts, task, session->executor);
        if (!attempts->failed)
            send_grant(sessions, session, task, claim.serial);
    }
}

static struct grants_claim first_claim(const struct submitter_session *session)
{
    struct grants_claim claim;
    memcpy(&claim, session->claims.data, sizeof claim);
    return claim;
}

static size_t cpus_of_first_claim(const struct submitter_sessions *sessions,
                                  const struct submitter_session *session)
{
    const struct task_record *task = task_of(sessions, session, first_claim(session));
    return amounts_cpus_taken(task ? task->needs : NULL);
}

size_t grants_cpus_claimed(const struct submitter_sessions *sessions)
{
    FOR_EACH_SESSION (session)
        if (session->claims.size)
            return cpus_of_first_claim(sessions, session);
    return 0;
}

void grants_answer_waiting(struct submitter_sessions *sessions)
{
    if (!sessions->has_limit)
        return;
    FOR_EACH_SESSION (session) {
        while (session->claims.size && session->session.connection &&
               submitter_running_cpus(sessions->submitter) +
                       cpus_of_first_claim(sessions, session) <=
                   sessions->limit) {
            struct grants_claim claim = first_claim(session);
            buf_drop(&session->claims, sizeof claim);
            on_claim(sessions, session, claim);
        }
    }
}

static void receive_claim(struct submitter_sessions *sessions, struct submitter_session *session,
                          const struct message *message)
{
    struct grants_claim claim = {message->serial, message->digest};
    if (sessions->has_limit)
        buf_add(&session->claims, (struct span){(const char *)&claim, sizeof claim});
    else
        on_claim(sessions, session, claim);
}

static void on_hold(const struct submitter_sessions *sessions, struct submitter_session *session,
                    uint64_t serial)
{
    struct task_record *task = submitter_adopt(sessions->submitter, serial);
    if (!task)
        return;
    give(session, task);
    attempts_start(sessions->attempts, task, session->executor);
}

static void end_attempt(const struct submitter_sessions *sessions,
                        struct submitter_session *session, struct task_record *task,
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
        struct task_record *task = submitter_adopt(sessions->submitter, call.serial);
        if (!task)
            continue;
        task_load_into_cache(task);
        attempts_start(sessions->attempts, task, session->executor);
        end_attempt(sessions, session, task,
                    &(struct attempts_outcome){.result = {.exit = call.exit, .run_ns = call.run_ns},
                                               .started_at = call.started_at,
                                               .data = call.data});
    }
}

/* The switch takes a call only once, so the executor that gives it back had the only copy. */
static void take_back_call(struct submitter *submitter, uint64_t serial)
{
    if (submitter_find_waiting(submitter, serial) && submitter_has_call_out(submitter, serial))
        submitter_take_back(submitter, serial);
}

/* A message about another executor's task is ignored. Only a replayed packet can cause one. */
static void on_task_message(const struct submitter_sessions *sessions,
                            struct submitter_session *session, const struct message *message)
{
    struct task_record *task = submitter_find_running(sessions->submitter, message->serial);
    const struct attempts_observer *observer = &sessions->attempts->observer;
    if (message->type == MESSAGE_OUTPUT && !message->serial && observer->worker_wrote)
        observer->worker_wrote(observer->context, message->data);
    if (message->type == MESSAGE_DECLINE && !task)
        take_back_call(sessions->submitter, message->serial);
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
                                            .run_ns = (int64_t)message->run_ns,
                                            .cpu_ns = (int64_t)message->cpu_ns,
                                            .max_rss_bytes = message->max_rss_bytes},
                                           (unsigned)message->flags,
                                           (int64_t)message->time_ns,
                                           message->data});
}

void grants_send_receipt(struct submitter_session *session)
{
    if (session->first_batch <= session->last_batch)
        session_send(&session->session, &(struct message){.type = MESSAGE_RECEIPT,
                                                          .first = session->first_batch,
                                                          .number = session->last_batch});
    session->first_batch = session->last_batch + 1;
}

void grants_receive_batch(const struct submitter_sessions *sessions,
                          const struct wire_packet *packet)
{
    struct submitter_session *session = idmap_get(&sessions->by_id, call_batch_session(packet));
    struct call_batch batch;
    if (!session || !call_batch_open(&session->key, packet, &batch))
        return;
    if (batch.number > session->last_batch + 1) {
        grants_send_receipt(session);
        session->first_batch = batch.number;
    }
    session->last_batch = MAX(session->last_batch, batch.number);
    if (session->last_batch + 1 - session->first_batch >= RECEIPT_AFTER_BATCHES)
        grants_send_receipt(session);
    take_results(sessions, session, (struct span){batch.results, batch.size});
}

static void start_fence(struct submitter_sessions *sessions)
{
    struct buf serials = {0};
    if (submitter_start_fence(sessions->submitter, sessions->fence + 1, &serials)) {
        sessions->fence++;
        sessions->fences_changed = true;
        FOR_EACH_SESSION (session) {
            grants_send_receipt(session);
            session_send(&session->session, &(struct message){.type = MESSAGE_FENCE,
                                                              .number = sessions->fence,
                                                              .data = buf_span(&serials)});
        }
    }
    buf_free(&serials);
}

/* No live executor has started the call. A lost one may have, so the call counts as an attempt. */
static void on_missing_call(void *context, void *missing)
{
    const struct submitter_sessions *sessions = context;
    struct task_record *task = missing;
    if (sessions->last_loss >= task->submitted_at) {
        task->attempts++;
        task->losses++;
    }
}

bool grants_advance_fences(struct submitter_sessions *sessions)
{
    start_fence(sessions);
    if (!sessions->fences_changed)
        return false;
    sessions->fences_changed = false;
    uint32_t owed = 0;
    FOR_EACH_SESSION (session)
        owed = MAX(owed, sessions->fence - session->fenced);
    submitter_end_fence(sessions->submitter, sessions->fence - owed, on_missing_call, sessions);
    return true;
}

/* An executor starts its tasks in order. So one that is not among the oldest, of which there is one
 * for each slot, is unlikely to have killed it. */
void grants_revoke(const struct submitter_sessions *sessions, struct submitter_session *session,
                   const char *reason)
{
    size_t left = 0;
    FOR_EACH (LIST, task, &session->tasks, session_link)
        left++;
    FOR_EACH (LIST, task, &session->tasks, session_link) {
        take_back(task);
        task->excused_losses += reason && left-- > session->slots;
        if (reason)
            attempts_lose(sessions->attempts, task, session->executor->node, reason);
        else
            attempts_decline(sessions->attempts, task);
    }
}

void grants_receive(struct submitter_sessions *sessions, struct submitter_session *session,
                    const struct message *message)
{
    switch (message->type) {
    case MESSAGE_CLAIM:
        receive_claim(sessions, session, message);
        break;
    case MESSAGE_RESERVE:
        on_reserve(sessions, session, message);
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
        sessions->fences_changed = true;
        break;
    case MESSAGE_DRAINING:
        session->executor->is_draining = true;
        break;
    case MESSAGE_FINISHED:
        session->is_finishing = false;
        break;
    case MESSAGE_FAULT:
    case MESSAGE_SURPLUS:
        sessions->attempts->has_surplus |= message->type == MESSAGE_SURPLUS;
        attempts_fail_worker(sessions->attempts, session->executor->node, message->data);
        break;
    default:
        break;
    }
}
