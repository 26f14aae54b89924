#include "falcon/core/executor_claims.h"

#include <sys/param.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "falcon/core/executor_batches.h"
#include "falcon/proto/diagnostic.h"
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

#define NO_ROOM_HOLD (250 * MILLISECOND)

/* HOLD messages are delayed by this much, so that several are sent together. */
#define HOLD_PERIOD (10 * MILLISECOND)

enum { UNACKNOWLEDGED_MAX = 2 << 20, SHORT_INPUT_MAX = 64 << 10 };

static void move(struct execution *execution, struct execution_list *list)
{
    if (execution->list)
        TAILQ_REMOVE(execution->list, execution, link);
    TAILQ_INSERT_TAIL(list, execution, link);
    execution->list = list;
}

static struct execution *add(struct executor_sessions *sessions, struct executor_session *session,
                             const struct wire_task *task, struct execution_list *list)
{
    struct execution *execution = TAILQ_LAST(&sessions->spare, execution_list);
    if (!execution)
        execution = mem_new(struct execution);
    execution->task = *task;
    execution->needs = NULL;
    execution->session = session;
    execution->is_assigned = true;
    execution->is_command = execution->has_long_input = false;
    execution->missing_input = 0;
    execution->tags = 0;
    execution->taken_at = sessions->now;
    execution->ended_at = execution->claimed_at = 0;
    move(execution, list);
    TAILQ_INSERT_TAIL(&sessions->all_taken, execution, age_link);
    return execution;
}

static void discard(struct executor_sessions *sessions, struct execution *execution)
{
    TAILQ_REMOVE(&sessions->all_taken, execution, age_link);
    move(execution, &sessions->spare);
}

static void release(struct executor_sessions *sessions, struct execution *execution,
                    enum wire_status status)
{
    executor_unbook(sessions->setup.executor, execution->needs);
    execution->needs = NULL;
    if (execution->is_assigned)
        executor_release(sessions->setup.executor, &execution->task, status);
    else
        executor_vacate(sessions->setup.executor);
    if (execution->session && execution->session->state == SESSION_ENDING)
        executor_wake_by(sessions, 0);
    discard(sessions, execution);
}

void claims_free(struct execution_list *list)
{
    FOR_EACH_EXECUTION (execution, list) {
        free(execution->needs);
        free(execution);
    }
    TAILQ_INIT(list);
}

static void send_serial(struct executor_session *session, enum message_type type, uint64_t serial)
{
    session_send(&session->session, &(struct message){.type = type, .serial = serial});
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

static bool is_congested(const struct executor_session *session)
{
    return session_unacknowledged_bytes(&session->session) > UNACKNOWLEDGED_MAX;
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
    if (!session->is_primary || calls->are_claimed || is_congested(session) ||
        !replay_admits(&calls->window, sessions->now, call.issued_at, detail->tags) ||
        !can_run(sessions, session, &call))
        return false;
    struct execution *execution = add(sessions, session, task, &session->unclaimed);
    execution->deadline = sessions->now + CALL_HOLD_AFTER;
    executor_wake_by(sessions, execution->deadline);
    note_start(sessions, execution);
    sessions->setup.host->start_call(sessions->setup.context, execution, &call, sessions->now);
    return true;
}

static struct execution *claim(struct executor_sessions *sessions, struct executor_session *session,
                               const struct wire_task *task, struct amounts *needs)
{
    struct execution *execution = add(sessions, session, task, &session->asking);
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

static void hold_back(struct executor_sessions *sessions, struct execution *execution, int64_t ns)
{
    execution->session = NULL;
    execution->deadline = sessions->now + ns;
    executor_wake_by(sessions, execution->deadline);
    move(execution, &sessions->held_back);
}

void claims_release_held_back(struct executor_sessions *sessions, int64_t now)
{
    FOR_EACH_EXECUTION (execution, &sessions->held_back) {
        if (execution->deadline <= now)
            release(sessions, execution, WIRE_REFUSED);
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
        hold_back(
            sessions, execution,
            MIN((int64_t)refusal->duration_ns, is_in_demand ? HOLD_BACK_IF_WANTED : HOLD_BACK_MAX));
    else if (execution)
        release(sessions, execution, WIRE_REFUSED);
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
        execution = add(sessions, session,
                        &(struct wire_task){.job = session->job_id, .serial = grant->serial},
                        &session->running);
        execution->is_assigned = false;
    }
    if (!execution) {
        send_serial(session, MESSAGE_DECLINE, grant->serial);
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
    move(execution, &session->running);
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

static void hold(struct executor_session *session, struct execution *execution)
{
    if (execution->list != &session->unclaimed)
        return;
    move(execution, &session->running);
    send_serial(session, MESSAGE_HOLD, execution->task.serial);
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
        hold(session, execution);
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
    if (!session->has_blocked_output || is_congested(session))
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
        send_serial(session, MESSAGE_DECLINE, execution->task.serial);
        session->has_given_back = true;
    }
    release(sessions, execution, WIRE_REFUSED);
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
        release(sessions, execution, status);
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

static void renew(const struct executor_sessions *sessions, struct execution *execution,
                  int64_t end)
{
    execution->lease_end = end;
    sessions->setup.host->renew(sessions->setup.context, execution);
}

void claims_renew(const struct executor_sessions *sessions, const struct executor_session *session)
{
    FOR_EACH_EXECUTION (execution, &session->unclaimed)
        renew(sessions, execution, session->lease_end);
    FOR_EACH_EXECUTION (execution, &session->running)
        renew(sessions, execution, session->lease_end);
    if (session->workers.handle)
        sessions->setup.host->renew_workers(session->workers.handle, session->lease_end);
}

static void make_orphan(struct executor_sessions *sessions, struct execution *execution)
{
    execution->session = NULL;
    move(execution, &sessions->orphans);
}

void claims_cancel(struct executor_sessions *sessions, struct executor_session *session,
                   bool orphan, enum wire_status status)
{
    give_up_asking(sessions, session, status);
    set_stalled(sessions, session, false);
    FOR_EACH_EXECUTION (execution, &session->unclaimed)
        move(execution, &session->running);
    FOR_EACH_EXECUTION (execution, &session->running) {
        if (give_back(sessions, execution))
            continue;
        sessions->setup.host->cancel(sessions->setup.context, execution);
        if (orphan)
            make_orphan(sessions, execution);
    }
}

/* Returns the session to which an execution reports, or NULL if it was cancelled. */
static struct executor_session *listener_of(const struct execution *execution)
{
    struct executor_session *session = execution->session;
    return session && session->state != SESSION_ENDING ? session : NULL;
}

struct executor_workers *execution_workers(const struct execution *execution)
{
    return &execution->session->workers;
}

bool execution_may_write(const struct execution *execution)
{
    struct executor_session *session = listener_of(execution);
    if (!session || !is_congested(session))
        return true;
    session->has_blocked_output = true;
    return false;
}

void execution_write(struct execution *execution, int fd, struct span data)
{
    struct executor_session *session = listener_of(execution);
    if (!session)
        return;
    hold(session, execution);
    session_send(&session->session, &(struct message){.type = MESSAGE_OUTPUT,
                                                      .serial = execution->task.serial,
                                                      .fd = (uint64_t)fd,
                                                      .data = data});
}

/* A task that ends after its lease may have been killed by the watchdog, so its result is
 * dropped. */
static bool is_wanted(const struct executor_sessions *sessions, const struct execution *execution)
{
    const struct executor_session *session = listener_of(execution);
    return session && sessions->now < session->lease_end;
}

/* Tasks that are fetched and not claimed go back through the switch, and nothing tells when they
 * are queued again. So one slot, which must keep their order, does not fetch them.
 *
 * A command that is claimed for a free slot starts only once the slot's last result is in the log.
 * A fast network makes that worth more than the little time that fetching ahead would save.
 *
 * A sized task is never fetched ahead, and says nothing of the tasks that would be. */
static bool warrants_prefetch(const struct executor *executor, const struct execution *execution)
{
    uint64_t flags = execution->session->job.flags;
    if (execution->needs || execution->has_long_input ||
        (flags & MESSAGE_NO_PREFETCH && executor_keeps_order(executor)))
        return false;
    return !(flags & MESSAGE_LOGGED) || !execution->is_command || executor_is_distant(executor);
}

static void note_success(const struct executor_sessions *sessions,
                         const struct execution *execution, int64_t run_ns)
{
    if (warrants_prefetch(sessions->setup.executor, execution))
        executor_note_success(sessions->setup.executor, sessions->now,
                              execution->ended_at ? execution->ended_at : sessions->now, run_ns);
}

static void send_result(struct execution *execution, struct message *result)
{
    struct executor_session *session = execution->session;
    hold(session, execution);
    result->type = MESSAGE_RESULT;
    result->serial = execution->task.serial;
    session_send(&session->session, result);
}

void execution_end(struct executor_sessions *sessions, int64_t now, struct execution *execution,
                   struct message *result)
{
    sessions->now = now;
    reservation_note_run(&sessions->reservation, (int64_t)result->run_ns);
    if (is_wanted(sessions, execution)) {
        send_result(execution, result);
        if (!result->exit)
            note_success(sessions, execution, (int64_t)result->run_ns);
    }
    release(sessions, execution, WIRE_RAN);
}

void execution_return(struct executor_sessions *sessions, int64_t now, struct execution *execution,
                      const struct call_result *result)
{
    sessions->now = now;
    if (!is_wanted(sessions, execution) || execution->list != &execution->session->unclaimed ||
        result->data.size > CALL_RESULT_MAX) {
        execution_end(sessions, now, execution,
                      &(struct message){.exit = result->exit,
                                        .time_ns = (uint64_t)result->started_at,
                                        .run_ns = (uint64_t)result->run_ns,
                                        .data = result->data});
        return;
    }
    if (!result->exit)
        note_success(sessions, execution, result->run_ns);
    executor_vacate(sessions->setup.executor);
    batches_add(sessions, execution->session, &execution->task, result);
    discard(sessions, execution);
}

void execution_fail(struct executor_sessions *sessions, int64_t now, struct execution *execution,
                    int exit, unsigned flags, const char *why)
{
    AUTO_FREE char *line = diagnostic_line("falcon-exec", why);
    struct message result = {
        .cause = CAUSE_NOT_STARTED, .exit = (uint64_t)exit, .flags = flags, .data = span_of(line)};
    execution_end(sessions, now, execution, &result);
}

void execution_decline(struct executor_sessions *sessions, int64_t now, struct execution *execution)
{
    sessions->now = now;
    if (!listener_of(execution)) {
        release(sessions, execution, WIRE_REFUSED);
        return;
    }
    send_serial(execution->session, MESSAGE_DECLINE, execution->task.serial);
    hold_back(sessions, execution, NO_ROOM_HOLD);
}

void execution_abandon(struct executor_sessions *sessions, struct execution *execution,
                       struct message *result)
{
    if (!is_wanted(sessions, execution))
        return;
    send_result(execution, result);
    make_orphan(sessions, execution);
    renew(sessions, execution, NEVER);
}
