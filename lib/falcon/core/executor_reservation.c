#include "falcon/core/executor_reservation.h"

#include <sys/param.h>

#include "falcon/core/executor_state.h"
#include "falcon/proto/fit.h"

#define DURATION_MIN SECOND

/* After a submitter has said that enough other executors reserve for its task. */
#define UNNEEDED_PAUSE (250 * MILLISECOND)

/* Each of a reservation's two stages may have to wait for a task that has only just started. */
enum { RUNS_IN_DURATION = 3, RUNS_IN_AVERAGE = 8 };

void reservation_note_run(struct reservation *reservation, int64_t run_ns)
{
    int64_t *usual = &reservation->usual_run;
    *usual += *usual ? (run_ns - *usual) / RUNS_IN_AVERAGE : run_ns;
}

void reservation_start(struct executor_sessions *sessions, struct executor_session *session,
                       const struct wire_task *task)
{
    int64_t usual_run = sessions->reservation.usual_run;
    sessions->reservation = (struct reservation){.session = session,
                                                 .task = *task,
                                                 .made_at = sessions->now,
                                                 .measured_at = sessions->now,
                                                 .usual_run = usual_run};
    const struct ledger *ledger = executor_ledger(sessions->setup.executor);
    session_send(&session->session, &(struct message){.type = MESSAGE_RESERVE,
                                                      .serial = task->serial,
                                                      .digest = fit_digest(&ledger->reserved)});
}

static void measure(struct executor_sessions *sessions)
{
    struct reservation *reservation = &sessions->reservation;
    const struct executor *executor = sessions->setup.executor;
    reservation->lost_ns +=
        reservation->idle_share * (double)(sessions->now - reservation->measured_at);
    reservation->measured_at = sessions->now;
    reservation->idle_share =
        ledger_idle_share(executor_ledger(executor), executor_tasks(executor));
}

static void end(struct executor_sessions *sessions, int64_t least_pause)
{
    int64_t pause = (int64_t)(RESERVATION_PAUSE_FACTOR * sessions->reservation.lost_ns);
    executor_end_reservation(sessions->setup.executor, sessions->now + MAX(pause, least_pause));
    sessions->reservation.session = NULL;
}

void reservation_receive(struct executor_sessions *sessions, const struct executor_session *session,
                         const struct message *message)
{
    struct reservation *reservation = &sessions->reservation;
    if (session != reservation->session || message->serial != reservation->task.serial)
        return;
    measure(sessions);
    if (message->type == MESSAGE_RESERVED)
        reservation->waited = (int64_t)message->duration_ns;
    else
        end(sessions, message->flags & MESSAGE_UNNEEDED ? UNNEEDED_PAUSE : 0);
}

/* A reservation may last as long as its task has waited. But once even the newest task has run for
 * long, none is likely to end soon. What counts as long grows with the wait, so a later try holds.
 */
static int64_t gives_up_at(const struct executor_sessions *sessions)
{
    const struct reservation *reservation = &sessions->reservation;
    const struct execution *newest = TAILQ_LAST(&sessions->all_taken, execution_list);
    int64_t least = MAX(DURATION_MIN, RUNS_IN_DURATION * reservation->usual_run);
    int64_t latest = reservation->made_at + MAX(least, reservation->waited);
    if (!newest)
        return latest;
    int64_t long_run = MAX(least, reservation->waited / RESERVATION_PAUSE_FACTOR);
    return MIN(latest, MAX(reservation->made_at + DURATION_MIN, newest->taken_at + long_run));
}

void reservation_advance(struct executor_sessions *sessions)
{
    struct reservation *reservation = &sessions->reservation;
    struct executor_session *session = reservation->session;
    if (!session)
        return;
    measure(sessions);
    struct executor *executor = sessions->setup.executor;
    const struct ledger *ledger = executor_ledger(executor);
    int64_t due = clock_min(gives_up_at(sessions), ledger->ends_at - ledger->reserved.time_ns);
    bool is_void = session->state == SESSION_ENDING || session->is_stalled || sessions->is_draining;
    if (!is_void && ledger_has_reserved_room(ledger, sessions->now, executor_tasks(executor))) {
        claims_claim_reserved(sessions, session, &reservation->task,
                              executor_book_reserved(executor));
        end(sessions, 0);
    } else if (is_void || sessions->now >= due) {
        session_send(&session->session, &(struct message){.type = MESSAGE_RESERVE});
        end(sessions, 0);
    } else {
        executor_wake_by(sessions, due);
    }
}
