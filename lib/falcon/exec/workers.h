/* The warm workers of each job on an executor: at most one for each slot, started when the slot
 * first gets a task of the job. It ends them with their job, or when another job needs the slot,
 * and fails a job whose worker does not flush its answers or prints too many. */
#pragma once

#include "falcon/exec/worker.h"

/* The most that may exist for each slot, of all jobs together and with those that are exiting. */
enum { WORKERS_PER_SLOT = 8 };

/* What to do about a worker that waits for more input, and has not answered. */
#define WORKERS_FLUSH_ADVICE                                                                       \
    "it must print one answer for each task, and then flush its output (python3 -u, sed -u, "      \
    "stdbuf -oL); mawk also needs -W interactive"

struct workers;

/* Returns the workers of the execution's job. Each task holds them until it has used its `slot`, or
 * with 0 until it is withdrawn. */
struct workers *workers_retain(struct runner *runner, const struct execution *execution);
void workers_release(struct workers *workers, uint16_t slot);

/* These take a slot's idle worker, if it has one, and put it back. A thread may call them. */
struct worker *workers_take(struct workers *workers, uint16_t slot);
void workers_put_back(struct workers *workers, struct worker *worker, int64_t now);

/* Takes an idle worker from any slot that is free, and moves `task` to that slot. Returns NULL if
 * there is none. */
struct worker *workers_take_any(struct workers *workers, struct pool_task *task);

/* Starts a worker, which counts as taken. Returns NULL on failure. It takes over `allotment`, which
 * may be NULL. */
struct worker *workers_start(struct workers *workers, uint16_t slot, struct allotment *allotment,
                             struct error *error);

/* Takes what a new command or worker needs, which is nothing if `needs` is NULL. An idle worker
 * keeps its allotment, though nothing is booked for it. So BINDING_NO_ROOM means that such workers
 * have been told to exit, and the caller should soon try again. With BINDING_LOCKED, it should
 * decline its task. */
enum binding_outcome workers_allot(struct runner *runner, const struct amounts *needs,
                                   struct allotment **allotment);

/* Is called when a worker could not start while other processes exist. It warns once, and lets idle
 * workers exit, since they would otherwise hold what is lacking for ever. */
void workers_make_room(struct workers *workers, const char *why);

/* Must be called when a worker has ended that was taken, and then retired. */
void workers_forget(struct worker *worker);

/* Reports that a task has used a slot. `user` is the workers of its job, or NULL. */
void workers_displace(struct runner *runner, uint16_t slot, const struct workers *user);

/* Returns the worker's command, for a message. */
const char *workers_name(const struct workers *workers);

/* Returns when the job's lease ends, or 0 once the job is over. A thread may call it. */
int64_t workers_lease_end(const struct workers *workers);

/* Counts a worker that has died in a task. Returns how many have, or 0 if any has ever answered. */
unsigned workers_count_death(struct workers *workers);

/* Sends what a worker has written to stderr, outside any task. */
void workers_write(const struct workers *workers, struct span data);

/* Returns whether the submitter has caught up with that. It is an observer's `may_write`. */
bool workers_may_write(const struct worker *worker);

/* Lets every idle worker of the executor exit, as at the end of its job. */
void workers_retire_idle(struct runner *runner);

/* Fails the job, with EXCHANGE_SURPLUS or EXCHANGE_MALFORMED. */
void workers_fail(struct workers *workers, enum exchange_end end);

/* These are the executor_host's `renew_workers`, `finish_workers` and `kill_workers`. */
void workers_renew(void *handle, int64_t lease_end);
void workers_finish(void *handle);
void workers_kill(void *handle);
