/* The executor's side of the datagram protocol. It keeps a request in the switch for every free
 * slot, and resends those that are lost. It does no I/O and reads no clock. */
#pragma once

#include "falcon/proto/wire.h"

struct executor;

/* The executor prefetches `reserve` tasks beyond its `slots`, which hides the switch's latency.
 * That must be 0 unless it is the switch's only executor, or a task could wait here while another
 * executor is free. `first_ticket` should be random, so that answers to an earlier process do not
 * match. */
struct executor *executor_create(uint16_t slots, uint16_t reserve, uint32_t first_ticket);
void executor_destroy(struct executor *executor);

void executor_set_place(struct executor *executor, struct wire_place place);

/* Says how many packets can arrive at once without loss. Call it before the first poll. */
void executor_set_buffer(struct executor *executor, size_t packets);

void executor_receive(struct executor *executor, int64_t now, const struct wire_packet *packet);

/* Gives the next task that has a slot, which it holds until executor_release(). */
bool executor_take(struct executor *executor, struct wire_task *task);
void executor_release(struct executor *executor, const struct wire_task *task,
                      enum wire_status status);

/* Returns the last taken task's detail, or NULL. It is valid until the next executor_receive(). */
const struct wire_detail *executor_detail(const struct executor *executor);

/* Takes a slot, if one is free, for a task that does not come from the switch. */
bool executor_occupy(struct executor *executor);

/* Frees a slot, and sends no completion. */
void executor_vacate(struct executor *executor);

/* Piggybacks a request for the free slots on a completion. */
void executor_add_request(struct executor *executor, int64_t now, struct wire_packet *completion);

/* Withdraws the standing requests, and takes no more tasks. */
void executor_leave(struct executor *executor);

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
