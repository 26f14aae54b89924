#include "falcon/core/executor_claims.h"

#include <sys/param.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "falcon/core/executor_batches.h"
#include "falcon/proto/fit.h"

/* A claim holds its slot for this long without an answer, and less if several submitters are
 * silent. The submitter's tasks are then refused at once until it is heard from. One that turns out
 * to be merely slow gets a longer timeout. */
#define CLAIM_TIMEOUT_FIRST (100 * MILLISECOND)
#define CLAIM_TIMEOUT_MIN (5 * MILLISECOND)
#define CLAIM_TIMEOUT_MAX (3 * SECOND)

/* A submitter that has not completed the handshake by then is told that it cannot be reached. */
#define UNREACHABLE_AFTER (3 * SECOND)

/* A submitter can have a refused slot left unused for at most HOLD_BACK_MAX, or for
 * HOLD_BACK_IF_WANTED while other jobs have work for it. */
#define HOLD_BACK_MAX SECOND
#define HOLD_BACK_IF_WANTED MILLISECOND

/* HOLD messages are delayed by this much, so that several are sent together. */
#define HOLD_PERIOD (10 * MILLISECOND)

enum { SHORT_INPUT_MAX = 64 << 10 };

void claims_free(struct execution_list *list)
{
    FOR_EACH_EXECUTION (execution, list) {
        free(execution->needs);
        free(execution);
    }
    TAILQ_INIT(list);
}

void claims_start_session(struct executor_session *session)
{
    TAILQ_INIT(&session->asking);
    TAILQ_INIT(&session->unclaimed);
    TAILQ_INIT(&session->running);
    session->claim_timeout = CLAIM_TIMEOUT_FIRST;
    session->answer_due = NEVER;
}

static void set_stalled(struct executor_sessions *sessions, struct executor_session *session,
                        bool is_stalled)
{
    sessions->stalled = sessions->stalled - session->is_stalled + is_stalled;
    session->is_stalled = is_stalled;
}

/* Sets the timeout for claims. A private executor has none, as no other job wants its slots. */
static void await_answer(struct executor_sessions *sessions, struct executor_session *session)
{
    int64_t share = session->claim_timeout / (int64_t)(1 + sessions->stalled);
    int64_t timeout = session->claim_timeout > CLAIM_TIMEOUT_FIRST ? session->claim_timeout
                                                                   : MAX(share, CLAIM_TIMEOUT_MIN);
    bool is_owed = !TAILQ_EMPTY(&session->asking) && !sessions->setup.is_private;
    session->answer_due = is_owed ? sessions->now + timeout : NEVER;
    executor_wake_by(sessions, session->answer_due);
}

static enum wire_status refusal_by(const struct executor_sessions *sessions,
                                   const struct executor_session *session)
{
    bool is_unreachable =
        !session->generation && sessions->now - session->opened_at >= UNREACHABLE_AFTER;
    return is_unreachable ? WIRE_UNREACHABLE : WIRE_REFUSED;
}

static void note_start(struct executor_sessions *sessions, struct execution *execution)
{
    execution->lease_end = execution->session->lease_end;
    execution->session->has_started_task = true;
    sessions->started_job = execution->session->job_id;
    sessions->started_at = sessions->now;
}

bool claims_has_worker(const struct executor_session *session, uint64_t context)
{
    return session->job.argv.size &&
           (!context || executor_workers_context(&session->workers, context));
}

static bool can_run(const struct executor_sessions *sessions,
                    const struct executor_session *session, const struct call *call)
{
    if (call_is_for_worker(call))
        return claims_has_worker(session, call_context(call));
    return sessions->setup.host->has_function(sessions->setup.context, call->function);
}

/* Returns whether the task has been dealt with, and need not be claimed. */
static bool serve_call(struct executor_sessions *sessions, struct executor_session *session,
                       const struct wire_task *task, const struct wire_detail *detail)
{
    struct session_calls *calls = &session->calls;
    struct call call;
    char argument[FALCON_ARGUMENT_MAX];
    if (!call_open(&calls->keys, &calls->keystream, task->serial, detail, &call, argument) ||
        !replay_see(&calls->window, task->serial)) {
        executor_release(sessions->setup.executor, task, WIRE_REFUSED);
        return true;
    }
    if (!session->is_primary || calls->are_claimed || executor_is_congested(session) ||
        !replay_admits(&calls->window, sessions->now, call.issued_at, detail->tags) ||
        !can_run(sessions, session, &call))
        return false;
    struct execution *execution = execution_create(sessions, session, task, &session->unclaimed);
    execution->deadline = sessions->now + CALL_HOLD_AFTER;
    executor_wake_by(sessions, execution->deadline);
    note_start(sessions, execution);
    sessions->setup.host->start_call(sessions->setup.context, execution, &call, sessions->now);
    return true;
}

static struct execution *claim(struct executor_sessions *sessions, struct executor_session *session,
                               const struct wire_task *task, struct amounts *needs)
{
    struct execution *execution = execution_create(sessions, session, task, &session->asking);
    execution->needs = needs;
    execution->claimed_at = session->state == SESSION_OPEN ? sessions->now : 0;
    if (session->answer_due == NEVER)
        await_answer(sessions, session);
    session_send(&session->session, &(struct message){.type = MESSAGE_CLAIM,
                                                      .serial = task->serial,
                                                      .digest = fit_digest(needs)});
    session->unanswered++;
    return execution;
}

void claims_serve(struct executor_sessions *sessions, struct executor_session *session,
                  const struct executor_assignment *assigned)
{
    const struct wire_detail *detail = assigned->full ? &assigned->detail : NULL;
    if (detail && call_is_present(detail) && serve_call(sessions, session, &assigned->task, detail))
        return;
    if (session->is_stalled) {
        executor_unbook(sessions->setup.executor, assigned->needs);
        executor_release(sessions->setup.executor, &assigned->task, refusal_by(sessions, session));
        return;
    }
    claim(sessions, session, &assigned->task, assigned->needs)->tags = detail ? detail->tags : 0;
}

void claims_claim_reserved(struct executor_sessions *sessions, struct executor_session *session,
                           const struct wire_task *task, struct amounts *needs)
{
    claim(sessions, session, task, needs)->is_assigned = false;
}

/* Returns the claim that a message answers, unless it was given up. */
static struct execution *take_answered(struct executor_session *session, uint64_t serial)
{
    size_t asking = 0;
    FOR_EACH_EXECUTION (execution, &session->asking) {
        if (execution->task.serial == serial) {
            session->unanswered--;
            return execution;
        }
        asking++;
    }
    session->unanswered -= session->unanswered > asking;
    return NULL;
}

void claims_release_held_back(struct executor_sessions *sessions, int64_t now)
{
    FOR_EACH_EXECUTION (execution, &sessions->held_back) {
        if (execution->deadline <= now)
            execution_release(sessions, execution, WIRE_REFUSED);
        else
            executor_wake_by(sessions, execution->deadline);
    }
}

static void on_refusal(struct executor_sessions *sessions, struct executor_session *session,
                       const struct message *refusal)
{
    struct execution *execution = take_answered(session, refusal->serial);
    bool is_in_demand = sessions->started_job != session->job_id && sessions->started_at &&
                        sessions->now - sessions->started_at < SECOND;
    if (execution && refusal->duration_ns)
        execution_hold_back(
            sessions, execution,
            MIN((int64_t)refusal->duration_ns, is_in_demand ? HOLD_BACK_IF_WANTED : HOLD_BACK_MAX));
    else if (execution)
        execution_release(sessions, execution, WIRE_REFUSED);
}

/* A grant is late if its claim was given up. The needs of a sized task are then no longer booked.
 */
static void on_grant(struct executor_sessions *sessions, struct executor_session *session,
                     const struct message *grant)
{
    struct execution *execution =
        take_answered(session, grant->first ? grant->first : grant->serial);
    if (!execution && !(grant->flags & MESSAGE_SIZED) &&
        executor_occupy(sessions->setup.executor)) {
        execution = execution_create(
            sessions, session, &(struct wire_task){.job = session->job_id, .serial = grant->serial},
            &session->running);
        execution->is_assigned = false;
    }
    if (!execution) {
        executor_send_serial(session, MESSAGE_DECLINE, grant->serial);
        return;
    }
    execution->task.serial = grant->serial;
    if (execution->claimed_at)
        executor_note_claim_trip(sessions->setup.executor, sessions->now,
                                 sessions->now - execution->claimed_at);
    if (grant->type == MESSAGE_CALL && execution->tags)
        replay_note_grant(&session->calls.window, execution->tags);
    execution->is_command = grant->type == MESSAGE_GRANT;
    execution->missing_input = message_missing_input(grant);
    execution->has_long_input = execution->missing_input > SHORT_INPUT_MAX;
    session->calls.are_claimed = false;
    execution_move(execution, &session->running);
    note_start(sessions, execution);
    sessions->setup.host->start(sessions->setup.context, execution, &session->job, grant);
}

/* The pieces for a task that was given back are dropped. They all come before any new grant. */
static void on_input(const struct executor_sessions *sessions, struct executor_session *session,
                     const struct message *input)
{
    FOR_EACH_EXECUTION (execution, &session->running) {
        if (execution->task.serial != input->serial)
            continue;
        struct span bytes = {input->data.data, MIN(input->data.size, execution->missing_input)};
        execution->missing_input -= bytes.size;
        if (bytes.size)
            sessions->setup.host->add_input(sessions->setup.context, execution, bytes);
        return;
    }
}

/* Sends a HOLD for each unclaimed call whose deadline is at or before `time`. */
static void hold_calls(struct executor_sessions *sessions, struct executor_session *session,
                       int64_t time)
{
    FOR_EACH_EXECUTION (execution, &session->unclaimed) {
        if (execution->deadline > time) {
            executor_wake_by(sessions, execution->deadline + HOLD_PERIOD);
            break;
        }
        execution_hold(session, execution);
    }
}

/* Answers a fence. The submitter then knows of every call that has started here, and no copy of a
 * fenced call will start. */
static void on_fence(struct executor_sessions *sessions, struct executor_session *session,
                     const struct message *fence)
{
    for (struct span rest = fence->data; rest.size >= sizeof(uint64_t);
         rest = span_skip(rest, sizeof(uint64_t)))
        replay_see(&session->calls.window, bytes_get(rest.data, sizeof(uint64_t)));
    hold_calls(sessions, session, NEVER);
    batches_resend(sessions, session);
    session_send(&session->session,
                 &(struct message){.type = MESSAGE_FENCED, .number = fence->number});
}

static void resume_output(const struct executor_sessions *sessions,
                          struct executor_session *session)
{
    if (!session->has_blocked_output || executor_is_congested(session))
        return;
    session->has_blocked_output = false;
    FOR_EACH_EXECUTION (execution, &session->running)
        sessions->setup.host->resume(sessions->setup.context, execution);
}

/* The job's tasks fail here, and so would those that wait for a slot. */
static void on_rest(const struct executor_sessions *sessions, struct executor_session *session)
{
    session->calls.are_claimed = true;
    executor_stop_prefetching(sessions->setup.executor, sessions->now);
}

void claims_receive(struct executor_sessions *sessions, struct executor_session *session,
                    const struct message *message)
{
    if (session->is_stalled && message->type != MESSAGE_WELCOME)
        session->claim_timeout = MIN(2 * session->claim_timeout, CLAIM_TIMEOUT_MAX);
    set_stalled(sessions, session, false);
    if (message->type == MESSAGE_GRANT || message->type == MESSAGE_CALL)
        on_grant(sessions, session, message);
    else if (message->type == MESSAGE_REFUSE)
        on_refusal(sessions, session, message);
    else if (message->type == MESSAGE_INPUT)
        on_input(sessions, session, message);
    else if (message->type == MESSAGE_FENCE)
        on_fence(sessions, session, message);
    else if (message->type == MESSAGE_RECEIPT)
        batches_take_receipt(session, message->first, message->number);
    else if (message->type == MESSAGE_REST)
        on_rest(sessions, session);
    else if (message->type == MESSAGE_RESERVED || message->type == MESSAGE_UNRESERVED)
        reservation_receive(sessions, session, message);
    else
        resume_output(sessions, session);
    await_answer(sessions, session);
}

/* A claim that is given up needs no message, as its grant is declined when it comes. */
static bool give_back(struct executor_sessions *sessions, struct execution *execution)
{
    struct executor_session *session = execution->session;
    if (!session)
        return false;
    if (execution->list != &session->asking) {
        if (!sessions->setup.host->withdraw(sessions->setup.context, execution))
            return false;
        executor_send_serial(session, MESSAGE_DECLINE, execution->task.serial);
        session->has_given_back = true;
    }
    execution_release(sessions, execution, WIRE_REFUSED);
    return true;
}

void claims_give_back(struct executor_sessions *sessions, size_t count)
{
    struct execution *execution = TAILQ_LAST(&sessions->all_taken, execution_list);
    for (struct execution *older = NULL; count && execution; execution = older) {
        older = TAILQ_PREV(execution, execution_list, age_link);
        count -= give_back(sessions, execution);
    }
}

static void give_up_asking(struct executor_sessions *sessions, struct executor_session *session,
                           enum wire_status status)
{
    FOR_EACH_EXECUTION (execution, &session->asking)
        execution_release(sessions, execution, status);
    session->answer_due = NEVER;
}

void claims_advance(struct executor_sessions *sessions, struct executor_session *session)
{
    if (session->answer_due <= sessions->now) {
        give_up_asking(sessions, session, refusal_by(sessions, session));
        set_stalled(sessions, session, true);
    }
    executor_wake_by(sessions, session->answer_due);
    hold_calls(sessions, session, sessions->now);
}

void claims_renew(const struct executor_sessions *sessions, const struct executor_session *session)
{
    FOR_EACH_EXECUTION (execution, &session->unclaimed)
        execution_renew(sessions, execution, session->lease_end);
    FOR_EACH_EXECUTION (execution, &session->running)
        execution_renew(sessions, execution, session->lease_end);
    if (session->workers.handle)
        sessions->setup.host->renew_workers(session->workers.handle, session->lease_end);
}

void claims_cancel(struct executor_sessions *sessions, struct executor_session *session,
                   bool orphan, enum wire_status status)
{
    give_up_asking(sessions, session, status);
    set_stalled(sessions, session, false);
    FOR_EACH_EXECUTION (execution, &session->unclaimed)
        execution_move(execution, &session->running);
    FOR_EACH_EXECUTION (execution, &session->running) {
        if (give_back(sessions, execution))
            continue;
        sessions->setup.host->cancel(sessions->setup.context, execution);
        if (orphan)
            execution_orphan(sessions, execution);
    }
}
