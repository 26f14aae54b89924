/* Keeps narrow tasks from starving a wide one.
 *
 * An executor that has passed over a task for lack of room asks the switch for the oldest task that
 * fits its capacity, and reserves room for it. The task stays in the switch, and any executor may
 * take it meanwhile. Its submitter limits how many executors reserve for it, and tells them when
 * they need not. Once there is room, the executor claims the task.
 *
 * What is reserved stands idle, so two rules bound the loss. A reservation is given up if only long
 * tasks are in its way, though the next is more patient. And after each, the executor makes no
 * other for a multiple of the time that was lost. */
#pragma once

#include "falcon/proto/message.h"
#include "falcon/proto/wire.h"

struct executor_sessions;
struct executor_session;

/* So reservations take at most one part in RESERVATION_PAUSE_FACTOR + 1 of an executor. */
enum { RESERVATION_PAUSE_FACTOR = 12 };

/* Start from {0}. */
struct reservation {
    struct executor_session *session; /* NULL while there is none */
    struct wire_task task;
    int64_t made_at;
    int64_t waited; /* by the task until then, as far as its submitter has said */
    int64_t measured_at;
    double idle_share; /* since then */
    double lost_ns;    /* until then, in the time of the whole executor */
    int64_t usual_run; /* a moving average over the executor's tasks */
};

void reservation_note_run(struct reservation *reservation, int64_t run_ns);

/* Tells a submitter of the task that executor_take_reserved() has given. */
void reservation_start(struct executor_sessions *sessions, struct executor_session *session,
                       const struct wire_task *task);

/* Takes a RESERVED or an UNRESERVED. */
void reservation_receive(struct executor_sessions *sessions, const struct executor_session *session,
                         const struct message *message);

/* Claims the task if there is room, or gives it up if that is due. Call it after any event. */
void reservation_advance(struct executor_sessions *sessions);
