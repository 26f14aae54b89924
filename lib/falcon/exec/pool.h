/* An executor's slots, the one queue of the tasks that wait for them, and the threads that run
 * them.
 *
 * A thread that finishes a task passes its slot straight on to the next in the queue. It wakes the
 * loop only when the queue runs low, so tasks come and results go in batches. A task that needs the
 * loop, such as a command, waits in the same queue and is started from the loop. */
#pragma once

#include "net/loop.h"

/* Its owner embeds it, sets the callbacks, and starts the rest from {0}. */
struct pool_task {
    /* Is called from the loop once the task has a slot. With NULL, it goes to a thread at once. */
    void (*start)(struct pool_task *task);
    /* Is called on a thread. Returns whether the task has finished with its slot. */
    bool (*run)(struct pool_task *task);
    /* Is called from the loop after `run`, or in its place if `lacked_thread` is set. */
    void (*ran)(struct pool_task *task, int64_t now);

    uint16_t slot; /* from 1, once it has had one */
    bool has_slot;
    bool lacked_thread;
    bool is_done;               /* a follower's work is over, so its `run` will return at once */
    struct pool_task *follower; /* gets the slot next; see pool_reserve() */
    TAILQ_ENTRY(pool_task) link;
};

struct pool;

struct pool *pool_create(struct loop *loop, uint16_t slots, struct error *error);

/* If a task has not returned, its thread and the pool's memory last until the program ends. */
void pool_destroy(struct pool *pool);

/* Lets only so many tasks have a slot at once. No more than that may have one now. */
void pool_set_limit(struct pool *pool, size_t limit);

/* Queues a task. Nothing starts before pool_advance(). */
void pool_add(struct pool *pool, struct pool_task *task);

/* Takes a task out of the queue. Returns false if it has got a slot. */
bool pool_withdraw(struct pool *pool, struct pool_task *task);

/* For a task's `run`. Takes up to `count` tasks from the head of the queue, while they match and
 * within the slot's share, and chains them behind `task` as its followers. Returns how many. */
size_t pool_reserve(struct pool *pool, struct pool_task *task, size_t count,
                    bool (*matches)(const struct pool_task *task, const struct pool_task *other));

/* Puts a task's followers back at the head of the queue. Any thread may call it. */
void pool_unreserve(struct pool *pool, struct pool_task *task);

/* Runs a task that has a slot on a thread. */
void pool_run(struct pool *pool, struct pool_task *task);

/* Frees the task's slot, if it still has one. It must have no follower. */
void pool_release(struct pool *pool, struct pool_task *task);

/* Does the same, but the slot is given out again only when no other is free. */
void pool_release_as_last_choice(struct pool *pool, struct pool_task *task);

/* Moves a task that has a slot to another. Returns false if that one is not free. */
bool pool_trade_slot(struct pool *pool, struct pool_task *task, uint16_t slot);

/* Returns whether a task that was added now would start at once. */
bool pool_has_free_slot(const struct pool *pool);

/* Gives the free slots to the tasks that wait. Returns whether it has called any `start`. */
bool pool_advance(struct pool *pool);

/* Calls `ran` for the tasks that have returned, without waiting to be woken for them. */
void pool_collect(struct pool *pool);
