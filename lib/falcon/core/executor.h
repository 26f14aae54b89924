/* The executor's side of the datagram protocol. It keeps a request in the switch for every free
 * slot, asks ahead as far as prefetch.h allows, and resends requests that are lost. It does no I/O
 * and reads no clock.
 *
 * A task that the switch has assigned is first held here, and then taken by the caller. More tasks
 * may be taken than there are slots. Those beyond, and those that are held, are waiting.
 *
 * A task that has needs is held only if they fit, and they are then booked in ledger.h. */
#pragma once

#include "falcon/core/ledger.h"
#include "falcon/core/prefetch.h"
#include "falcon/proto/wire.h"

struct executor;

struct executor_assignment {
    struct wire_task task;
    struct amounts *needs; /* booked, or NULL; whoever takes the task has to unbook them */
    bool full;
    struct wire_detail detail; /* only if it is full */
};

/* `first_ticket` should be random, so that answers to an earlier process do not match. */
struct executor *executor_create(uint16_t slots, uint32_t first_ticket);
void executor_destroy(struct executor *executor);

void executor_set_place(struct executor *executor, struct wire_place place);

/* Without this it has a cpu for each slot, and nothing else. Call it before the first poll. */
void executor_set_capacity(struct executor *executor, int64_t now, const struct amounts *capacity);

/* Says how many packets can arrive at once without loss. Call it before the first poll. */
void executor_set_buffer(struct executor *executor, size_t packets);

void executor_receive(struct executor *executor, int64_t now, const struct wire_packet *packet);

/* Returns the oldest task that is held, or NULL. It is valid until the next executor_receive(). */
const struct executor_assignment *executor_next(const struct executor *executor);

/* Takes that task. It counts as busy until executor_release() or executor_vacate(). */
void executor_take(struct executor *executor);
void executor_release(struct executor *executor, const struct wire_task *task,
                      enum wire_status status);

/* Takes a slot, if one is free, for a task that does not come from the switch. */
bool executor_occupy(struct executor *executor);

/* Frees a slot, and sends no completion. */
void executor_vacate(struct executor *executor);

/* Frees what is booked for a task, as its slot is freed. `needs` may be NULL. */
void executor_unbook(struct executor *executor, struct amounts *needs);

/* Gives the task for which the ledger has begun to reserve, once; see executor_reservation.h. */
bool executor_take_reserved(struct executor *executor, struct wire_task *task);

/* Takes a slot for that task, and returns its needs as they are booked. There must be room. */
struct amounts *executor_book_reserved(struct executor *executor);

/* Ends the reservation. No other is made before `next_at`. */
void executor_end_reservation(struct executor *executor, int64_t next_at);

/* These supply the measurements that decide how far to ask ahead. */
void executor_note_success(struct executor *executor, int64_t now, int64_t ended_at,
                           int64_t run_ns);
void executor_note_claim_trip(struct executor *executor, int64_t now, int64_t ns);

/* Returns what prefetch_is_distant() does. */
bool executor_is_distant(const struct executor *executor);

/* Gives back the held tasks that will not start soon. Returns how many of the taken ones the caller
 * should give back too, newest first. Call it after any event, and before executor_poll(). */
size_t executor_shed(struct executor *executor, int64_t now);

/* Closes the window, and makes every waiting task overdue. */
void executor_stop_prefetching(struct executor *executor, int64_t now);

/* These put off shedding and requests, until they are called again with false. */
void executor_delay_shedding(struct executor *executor, bool is_delayed);
void executor_delay_requests(struct executor *executor, bool are_delayed);

/* Piggybacks a request on a completion. */
void executor_add_request(struct executor *executor, int64_t now, struct wire_packet *completion);

/* Withdraws the standing requests, and takes no more tasks. */
void executor_leave(struct executor *executor);

/* Returns whether it has one slot, and so has to start each job's tasks in order. */
bool executor_keeps_order(const struct executor *executor);

const struct ledger *executor_ledger(const struct executor *executor);

/* These return how many tasks may run at once now, and how many are taken or held. */
size_t executor_limit(const struct executor *executor);
size_t executor_tasks(const struct executor *executor);

uint16_t executor_slots(const struct executor *executor);
size_t executor_busy_slots(const struct executor *executor);
bool executor_is_full(const struct executor *executor);
uint64_t executor_tasks_taken(const struct executor *executor);

/* Gives the next packet for the switch. After any event and executor_take(), call it until it
 * returns false, and then again at executor_deadline(). */
bool executor_poll(struct executor *executor, int64_t now, struct wire_packet *packet);
int64_t executor_deadline(const struct executor *executor);

/* These return whether a request is unanswered, and for how long the switch has owed an answer. */
bool executor_is_asking(const struct executor *executor);
int64_t executor_silence(const struct executor *executor, int64_t now);
