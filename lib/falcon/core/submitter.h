/* A submitter's dealings with the switch: it sees that each task reaches an executor, whatever is
 * lost on the way, and grants it to just one. Does no I/O and reads no clock.
 *
 * A task is waiting from when it is added until it is claimed, and then running. A function's
 * call may leave with its task, and start unclaimed. The task then still counts as waiting, and is
 * sent again only after a fence, by which every executor promises not to start that call. */
#pragma once

#include "falcon/proto/placement.h"

struct submitter;

struct submitter *submitter_create(uint64_t job, uint16_t claim_port);
void submitter_destroy(struct submitter *submitter);

/* Hears of each task as it first leaves. It may seal a call into `detail`, unless that is NULL, and
 * returns whether it has. */
typedef bool submitter_sender(void *context, void *task, int64_t now, struct wire_detail *detail);
void submitter_set_sender(struct submitter *submitter, submitter_sender *send, void *context);

/* How many tasks to add now. Few wait at a time, which lets a small job pass a huge one. */
size_t submitter_room(const struct submitter *submitter);
/* The same, on a switch that others share. No more wait than were claimed in the last moments, so
 * that another job's wait behind them is short, however long the tasks are. A job that finds the
 * queue standing still has no pace yet, and fills its window for the executors to come. */
size_t submitter_fair_room(struct submitter *submitter, int64_t now);

size_t submitter_waiting(const struct submitter *submitter);
size_t submitter_running(const struct submitter *submitter);

/* `serial` is new to the job. `task` is the caller's own record of it. */
void submitter_add_placed(struct submitter *submitter, int64_t now, uint64_t serial, void *task,
                          const struct placement *placement);

/* Returns the task, now running, or NULL if it was not waiting. */
void *submitter_claim(struct submitter *submitter, uint64_t serial);

/* The same, for an executor that has started its call. NULL unless the call left with it. */
void *submitter_adopt(struct submitter *submitter, uint64_t serial);

/* Returns the task if it is waiting, or NULL. */
void *submitter_find_waiting(const struct submitter *submitter, uint64_t serial);

/* Of a task that is waiting: whether its call left with it, and whether tasks with its
 * requirements have stopped starting. */
bool submitter_has_call_out(const struct submitter *submitter, uint64_t serial);
bool submitter_is_stalled(const struct submitter *submitter, uint64_t serial);

/* Sends a waiting task again at once, as the executor that claimed it was refused. It no longer
 * prefers any node, or it might come to that one for ever. */
void submitter_resend(struct submitter *submitter, uint64_t serial);

/* Starts a fence, if any call needs one. Appends their serials, of 8 bytes each. */
bool submitter_start_fence(struct submitter *submitter, uint32_t number, struct buf *serials);

/* Every executor has answered the fences up to `number`. Their tasks that still wait are shown to
 * `missing`, and sent again. */
void submitter_end_fence(struct submitter *submitter, uint32_t number,
                         void (*missing)(void *context, void *task), void *context);

/* Returns the task if it is running, or NULL. */
void *submitter_find_running(const struct submitter *submitter, uint64_t serial);

/* A running task waits again, or is forgotten. */
void submitter_requeue(struct submitter *submitter, uint64_t serial);
void submitter_finish(struct submitter *submitter, uint64_t serial);

/* Forgets the tasks that wait, and any that would wait again. */
void submitter_close(struct submitter *submitter);
bool submitter_is_closed(const struct submitter *submitter);

void submitter_receive(struct submitter *submitter, int64_t now, const struct wire_packet *packet);

/* Gives the next packet for the switch. After any event, call it until it returns false, and then
 * again at submitter_deadline(). */
bool submitter_poll(struct submitter *submitter, int64_t now, struct wire_packet *packet);
int64_t submitter_deadline(const struct submitter *submitter);

/* For how long the switch has owed an answer. */
int64_t submitter_silence(const struct submitter *submitter, int64_t now);

/* For how long the switch has said that tasks wait, and handed out none of anyone's. */
int64_t submitter_standstill(const struct submitter *submitter);
