/* An executor's dealings with the switch: it keeps a request standing for every free slot, whatever
 * is lost on the way. Does no I/O and reads no clock. */
#pragma once

#include "falcon/wire.h"

struct executor;

/* `first_ticket` should be random, so that answers meant for an earlier process are not mistaken.
 */
struct executor *executor_create(uint16_t slots, uint32_t first_ticket);
void executor_destroy(struct executor *executor);

/* True if the packet's task has taken a slot, which it holds until executor_release(). */
bool executor_receive(struct executor *executor, int64_t now, const struct wire_packet *packet);
void executor_release(struct executor *executor, const struct wire_task *task,
                      enum wire_status status);

/* Withdraws the standing requests, and takes no more tasks. */
void executor_leave(struct executor *executor);

size_t executor_busy_slots(const struct executor *executor);

/* Gives the next packet for the switch. After any event, call it until it returns false, and then
 * again at executor_deadline(). */
bool executor_poll(struct executor *executor, int64_t now, struct wire_packet *packet);
int64_t executor_deadline(const struct executor *executor);

/* For how long the switch has owed an answer. */
int64_t executor_silence(const struct executor *executor, int64_t now);
