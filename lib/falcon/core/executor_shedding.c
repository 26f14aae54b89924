#include "falcon/core/executor_shedding.h"

/* A silent submitter keeps the slot from other jobs for at most this long. */
#define ANSWER_TIMEOUT (100 * MILLISECOND)

static bool is_fetching(const struct executor_sessions *sessions)
{
    FOR_EACH (LIST, session, &sessions->all, link)
        if (!TAILQ_EMPTY(&session->asking))
            return true;
    return executor_is_asking(sessions->setup.executor);
}

/* Returns whether the submitter may not have queued again what was given back to it. */
static bool await_requeueing(struct executor_sessions *sessions, struct executor_session *session)
{
    if (session->has_given_back) {
        session->has_given_back = false;
        session->awaited_stamp = sessions->now;
        session_send(&session->session,
                     &(struct message){.type = MESSAGE_PING, .stamp = (uint64_t)sessions->now});
    }
    int64_t due = sessions->setup.is_private ? NEVER : session->awaited_stamp + ANSWER_TIMEOUT;
    if (session->state != SESSION_OPEN || session->answered_stamp >= session->awaited_stamp ||
        sessions->now >= due)
        return false;
    executor_wake_by(sessions, due);
    return true;
}

void shedding_advance(struct executor_sessions *sessions)
{
    struct executor *executor = sessions->setup.executor;
    bool keeps_order = executor_slots(executor) == 1;
    executor_delay_shedding(executor, keeps_order && is_fetching(sessions));
    claims_give_back(sessions, executor_shed(executor, sessions->now));
    if (!keeps_order)
        return;
    bool is_waiting = false;
    FOR_EACH (LIST, session, &sessions->all, link)
        is_waiting |= await_requeueing(sessions, session);
    executor_delay_requests(executor, is_waiting);
}
