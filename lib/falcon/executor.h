/* An executor's dealings with the switch: it keeps a request standing for every free slot, whatever
 * is lost on the way. Does no I/O and reads no clock. */
#pragma once

#include "falcon/wire.h"

struct executor;

/* `reserve` more tasks than `slots` are fetched, which hides the time that the switch takes. It
 * must be 0 unless this is the switch's only executor, or a task could wait here while another is
 * free. `first_ticket` should be random, so that answers meant for an earlier process are not
 * mistaken. */
struct executor *executor_create(uint16_t slots, uint16_t reserve, uint32_t first_ticket);
void executor_destroy(struct executor *executor);

void executor_receive(struct executor *executor, int64_t now, const struct wire_packet *packet);

/* Gives the next task that has a slot, which it holds until executor_release(). */
bool executor_take(struct executor *executor, struct wire_task *task);
void executor_release(struct executor *executor, const struct wire_task *task,
                      enum wire_status status);

/* Withdraws the standing requests, and takes no more tasks. */
void executor_leave(struct executor *executor);

size_t executor_busy_slots(const struct executor *executor);

/* Gives the next packet for the switch. After any event and executor_take(), call it until it
 * returns false, and then again at executor_deadline(). */
bool executor_poll(struct executor *executor, int64_t now, struct wire_packet *packet);
int64_t executor_deadline(const struct executor *executor);

/* Whether a request is on its way, and for how long the switch has owed an answer. */
bool executor_is_asking(const struct executor *executor);
int64_t executor_silence(const struct executor *executor, int64_t now);
