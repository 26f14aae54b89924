/* The private state that executor_sessions.c and the modules below it share. */
#pragma once

#include "falcon/core/executor_reservation.h"
#include "falcon/core/executor_sessions.h"
#include "falcon/core/executor_workers.h"
#include "falcon/core/for_each.h"
#include "falcon/core/replay_window.h"

TAILQ_HEAD(execution_list, execution);

enum { EXECUTOR_DIALS_MAX = 4, EXECUTOR_UNACKNOWLEDGED_MAX = 2 << 20 };

/* A session's unclaimed calls, and their results. */
struct session_calls {
    struct call_keys keys;
    struct call_keystream keystream;
    struct call_batch_key batch_key;
    bool are_claimed; /* none starts unclaimed until one is granted */

    struct wire_task destination; /* of the open batch, with the number of results as its serial */
    struct call_batch open;
    struct buf retained; /* batches without a receipt, each up to the end of its results */
    LIST_ENTRY(executor_session) open_link;
    struct replay_window window;
};

struct executor_session {
    struct session session;
    uint64_t id;
    uint64_t job_id;
    struct address address;
    enum { SESSION_OPENING, SESSION_OPEN, SESSION_ENDING } state;
    bool is_primary; /* it serves all the job's tasks, whatever address they name */
    struct buf job_bytes;
    struct message job; /* points into job_bytes */

    uint64_t generation;
    struct connection *dials[EXECUTOR_DIALS_MAX]; /* each may be NULL */
    size_t dial_count;
    int64_t next_dial;
    /* Earlier connections stay open until the submitter has accepted the new one, because it would
     * take their closing for the executor's death. */
    struct connection **replaced;
    size_t replaced_count;
    /* A connection on which the submitter never writes. If the executor is killed with its
     * watchdog, the kernel resets a connection that has unread bytes, but closes this one in
     * order. */
    struct connection *liveness;
    bool has_sent_liveness;
    int64_t liveness_due; /* when to dial it; NEVER while it is open */

    int64_t lease_ns;
    int64_t confirmed_at;
    int64_t lease_end;
    int64_t next_heartbeat;
    int64_t opened_at;
    int64_t used_at;

    struct execution_list asking;
    struct execution_list unclaimed; /* oldest first */
    struct execution_list running;   /* those that the submitter knows of */
    size_t unanswered;               /* the claims without an answer, even those given up */
    int64_t claim_timeout;
    int64_t answer_due;
    bool has_started_task;
    bool is_stalled;
    bool has_blocked_output;

    bool has_given_back;
    int64_t awaited_stamp;  /* of the PING that followed the tasks which were last given back */
    int64_t answered_stamp; /* of the last PONG */

    LIST_ENTRY(executor_session) link;
    struct executor_workers workers;
    struct session_calls calls;
};

struct executor_sessions {
    struct executor_sessions_setup setup;
    int64_t now;
    int64_t next_due;
    uint64_t opened;
    LIST_HEAD(executor_session_list, executor_session) all; /* most recently used first */
    struct executor_session_list with_open_batch;
    size_t stalled;

    struct execution_list all_taken; /* by `age_link`, oldest first */
    struct execution_list held_back; /* slots that stay unused until their deadline */
    struct execution_list orphans;   /* running, but their session has ended */
    struct execution_list spare;
    uint64_t started_job; /* the job that last started a task, and when */
    int64_t started_at;
    struct reservation reservation;

    bool is_draining;
    uint64_t last_warned_job; /* the job that the last warning was about */
};

#define FOR_EACH_EXECUTION(name, list) FOR_EACH (TAILQ, name, list, link)

/* Makes executor_sessions_advance() check every session by `time`. */
static inline void executor_wake_by(struct executor_sessions *sessions, int64_t time)
{
    sessions->next_due = clock_min(sessions->next_due, time);
}

static inline void executor_send_serial(struct executor_session *session, enum message_type type,
                                        uint64_t serial)
{
    session_send(&session->session, &(struct message){.type = type, .serial = serial});
}

static inline bool executor_is_congested(const struct executor_session *session)
{
    return session_unacknowledged_bytes(&session->session) > EXECUTOR_UNACKNOWLEDGED_MAX;
}
