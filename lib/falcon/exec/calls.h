/* An executor's function tasks for one job.
 *
 * A call that is authentic, fresh and new starts unclaimed, and its result goes back through the
 * switch. One that was claimed, or has run long enough to be held, answers over the job's stream.
 */
#pragma once

#include "falcon/core/executor.h"
#include "falcon/exec/functions.h"
#include "falcon/exec/pool.h"
#include "falcon/proto/key.h"
#include "falcon/proto/message.h"

/* What all jobs share. It must outlive them and the pool. */
struct calls_setup {
    struct loop *loop;
    struct executor *executor; /* is told as each slot comes free */
    const struct key *key;
    const char *node;
    const struct functions *functions;
    struct pool *pool;
    void (*send)(void *context, struct wire_packet *completion);
    void *context;
    bool has_one_slot;
};

struct calls;

/* For a stream that is ready. Without `unclaimed`, every call must be claimed. */
struct calls *calls_create(const struct calls_setup *setup, uint64_t job, struct stream *stream,
                           bool unclaimed);

/* Cancels what runs. Each keeps its slot until it returns, and sends nothing. */
void calls_destroy(struct calls *calls);

/* Starts a task that holds a slot, or returns false if it must be claimed. `*now` moves on by the
 * time that it takes. */
bool calls_start(struct calls *calls, const struct wire_task *task,
                 const struct wire_detail *detail, int64_t *now);

/* Takes over a task that holds a slot, and that `grant`, a CALL, has granted. */
void calls_start_granted(struct calls *calls, const struct wire_task *task, uint64_t tags,
                         const struct message *grant);

void calls_take_clock(struct calls *calls, const struct message *clock);

/* Sends the results that have gathered. */
void calls_flush(struct calls *calls);

bool calls_are_running(const struct calls *calls);
