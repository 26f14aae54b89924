#include "falcon/core/execution.h"

#include "base/mem.h"
#include "falcon/core/executor_batches.h"
#include "falcon/proto/diagnostic.h"

#define NO_ROOM_HOLD (250 * MILLISECOND)

void execution_move(struct execution *execution, struct execution_list *list)
{
    if (execution->list)
        TAILQ_REMOVE(execution->list, execution, link);
    TAILQ_INSERT_TAIL(list, execution, link);
    execution->list = list;
}

struct execution *execution_create(struct executor_sessions *sessions,
                                   struct executor_session *session, const struct wire_task *task,
                                   struct execution_list *list)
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
    execution_move(execution, list);
    TAILQ_INSERT_TAIL(&sessions->all_taken, execution, age_link);
    return execution;
}

static void discard(struct executor_sessions *sessions, struct execution *execution)
{
    TAILQ_REMOVE(&sessions->all_taken, execution, age_link);
    execution_move(execution, &sessions->spare);
}

void execution_release(struct executor_sessions *sessions, struct execution *execution,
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

void execution_hold_back(struct executor_sessions *sessions, struct execution *execution,
                         int64_t ns)
{
    execution->session = NULL;
    execution->deadline = sessions->now + ns;
    executor_wake_by(sessions, execution->deadline);
    execution_move(execution, &sessions->held_back);
}

void execution_hold(struct executor_session *session, struct execution *execution)
{
    if (execution->list != &session->unclaimed)
        return;
    execution_move(execution, &session->running);
    executor_send_serial(session, MESSAGE_HOLD, execution->task.serial);
}

void execution_renew(const struct executor_sessions *sessions, struct execution *execution,
                     int64_t end)
{
    execution->lease_end = end;
    sessions->setup.host->renew(sessions->setup.context, execution);
}

void execution_orphan(struct executor_sessions *sessions, struct execution *execution)
{
    execution->session = NULL;
    execution_move(execution, &sessions->orphans);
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
    if (!session || !executor_is_congested(session))
        return true;
    session->has_blocked_output = true;
    return false;
}

void execution_write(struct execution *execution, int fd, struct span data)
{
    struct executor_session *session = listener_of(execution);
    if (!session)
        return;
    execution_hold(session, execution);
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
    execution_hold(session, execution);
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
    execution_release(sessions, execution, WIRE_RAN);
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
        execution_release(sessions, execution, WIRE_REFUSED);
        return;
    }
    executor_send_serial(execution->session, MESSAGE_DECLINE, execution->task.serial);
    execution_hold_back(sessions, execution, NO_ROOM_HOLD);
}

void execution_abandon(struct executor_sessions *sessions, struct execution *execution,
                       struct message *result)
{
    if (!is_wanted(sessions, execution))
        return;
    send_result(execution, result);
    execution_orphan(sessions, execution);
    execution_renew(sessions, execution, NEVER);
}
