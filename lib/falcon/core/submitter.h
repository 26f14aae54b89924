/* The submitter's side of the datagram protocol. It sends tasks to the switch within a window, and
 * resends those that are lost, so that each reaches an executor. It does no I/O and reads no clock.
 *
 * A task is waiting from when it is added until an executor claims it, and is then running. A
 * function's call may be sent with its task, and start unclaimed. Such a task still counts as
 * waiting, and is resent only after a fence, in which every executor promises not to start that
 * call. */
#pragma once

#include "falcon/core/submitter_sized.h"
#include "falcon/core/submitter_window.h"

struct submitter;

struct submitter *submitter_create(uint64_t job, uint16_t claim_port);
void submitter_destroy(struct submitter *submitter);

/* Is called as each task is first sent. It may seal a call into `detail`, unless that is NULL, and
 * returns whether it has. */
typedef bool submitter_sender(void *context, void *task, int64_t now, struct wire_detail *detail);
void submitter_set_sender(struct submitter *submitter, submitter_sender *send, void *context);

size_t submitter_waiting(const struct submitter *submitter);
size_t submitter_running(const struct submitter *submitter);
size_t submitter_running_cpus(const struct submitter *submitter);

/* Returns the waiting task that tells best why the job waits, or NULL. */
void *submitter_most_stuck(const struct submitter *submitter);

/* Adds a task. `serial` must be new to the job, and `task` is the caller's own record. `needs` may
 * be NULL. */
void submitter_add_placed(struct submitter *submitter, int64_t now, uint64_t serial, void *task,
                          const struct placement *placement, const struct amounts *needs);

/* Marks a task as running and returns it, or returns NULL if it was not waiting. */
void *submitter_claim(struct submitter *submitter, uint64_t serial);

/* Does the same for a call that has started unclaimed. Returns NULL if no call was sent. */
void *submitter_adopt(struct submitter *submitter, uint64_t serial);

/* Returns the task if it is waiting, or NULL. */
void *submitter_find_waiting(const struct submitter *submitter, uint64_t serial);

/* These take a waiting task. They return whether it was sent with its call, and whether the tasks
 * that require its tags have stopped starting. */
bool submitter_has_call_out(const struct submitter *submitter, uint64_t serial);
bool submitter_is_stalled(const struct submitter *submitter, uint64_t serial);

/* Resends a waiting task at once, because its claim was refused. The task loses its preferred
 * nodes, or it might return to the same executor for ever. */
void submitter_resend(struct submitter *submitter, uint64_t serial);

/* Does the same for a task that is refused for the job's limit, and keeps its nodes. */
void submitter_put_off(struct submitter *submitter, uint64_t serial);

/* Takes back a waiting task from an executor that will not start it. The task keeps its turn, by
 * going to the head of its queue. */
void submitter_take_back(struct submitter *submitter, uint64_t serial);

/* Returns whether the switch has yet to acknowledge a task that was taken back. */
bool submitter_is_returning(const struct submitter *submitter);

/* Starts a fence if any call needs one, and returns whether it has. Appends their 8-byte
 * serials. */
bool submitter_start_fence(struct submitter *submitter, uint32_t number, struct buf *serials);

/* Ends the fences up to `number`, which every executor has answered. Each of their tasks that still
 * waits is passed to `missing`, and resent. */
void submitter_end_fence(struct submitter *submitter, uint32_t number,
                         void (*missing)(void *context, void *task), void *context);

/* Returns the task if it is running, or NULL. */
void *submitter_find_running(const struct submitter *submitter, uint64_t serial);

/* These take a running task. The first makes it wait again, and the second forgets it. */
void submitter_requeue(struct submitter *submitter, uint64_t serial);
void submitter_finish(struct submitter *submitter, uint64_t serial);

/* Forgets the tasks that wait, and any that would wait again. */
void submitter_close(struct submitter *submitter);
bool submitter_is_closed(const struct submitter *submitter);

/* A waiting task is forgotten if the switch turns out to lack a feature that it demands. */
struct submitter_refusal {
    void *task; /* the first such task, or NULL */
    uint64_t serial;
    unsigned missing; /* WIRE_LACKS_* */
};
struct submitter_refusal submitter_refusal(const struct submitter *submitter);

void submitter_receive(struct submitter *submitter, int64_t now, const struct wire_packet *packet);

/* Gives the next packet for the switch. After any event, call it until it returns false, and then
 * again at submitter_deadline(). */
bool submitter_poll(struct submitter *submitter, int64_t now, struct wire_packet *packet);
int64_t submitter_deadline(const struct submitter *submitter);

/* Returns for how long the switch has owed an answer. */
int64_t submitter_silence(const struct submitter *submitter, int64_t now);

/* Returns for how long the switch has answered without handing out a task of any job. */
int64_t submitter_standstill(const struct submitter *submitter);
