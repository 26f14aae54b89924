/* The network side of a job: gets tasks to executors through the switch, and their results to an
 * observer. */
#pragma once

#include "falcon/client/state_dir.h"
#include "falcon/core/submitter_sessions.h"
#include "falcon/proto/key.h"
#include "net/loop.h"

struct dispatch_options {
    struct state_dir_switch target; /* with no origin, a private switch and executor are run */
    struct key key;
    uint16_t limit; /* on the tasks that run at once, or 0 */
    struct message job;
    const char *dpdk_port; /* in place of the target's own, or NULL */
    int64_t busy_poll_ns;
    struct attempts_rules rules;
    bool may_close;           /* so every function is claimed, or it could start all the same */
    struct buf plugins;       /* words: paths, for a private executor */
    int64_t lease_ns;         /* 0 for the default */
    int64_t timeout_ns;       /* for a task without its own, or 0 */
    int64_t queue_timeout_ns; /* for which tasks may wait while none runs, or 0 */
};

/* Reads `lease_ns`. */
options_setter dispatch_set_lease;

struct dispatch;

/* `options` must outlive it. */
struct dispatch *dispatch_create(const struct dispatch_options *options, struct loop *loop,
                                 struct attempts_observer observer, struct error *error);

/* Ends the tasks that still run. */
void dispatch_destroy(struct dispatch *dispatch);

/* How many tasks to add now. */
size_t dispatch_room(const struct dispatch *dispatch);

/* One that cannot run, as its argument is too long, is finished at once. */
void dispatch_add(struct dispatch *dispatch, struct task *task, int64_t now);

/* For a local job whose options have a `limit`. From now on tasks start only in dispatch_advance(),
 * and only while fewer than `count` run. */
void dispatch_limit_running(struct dispatch *dispatch, size_t count);

/* Starts no more tasks. Those that wait no longer count as unfinished. */
void dispatch_close(struct dispatch *dispatch);

size_t dispatch_running(const struct dispatch *dispatch);
size_t dispatch_unfinished(const struct dispatch *dispatch);

/* Stops taking in output, or goes on. */
void dispatch_pause(struct dispatch *dispatch, bool paused);

/* The loop has stood still for `ns`, which does not count towards the queue's timeout. */
void dispatch_extend_deadline(struct dispatch *dispatch, int64_t ns);

/* False once a result could not be kept. */
bool dispatch_check(const struct dispatch *dispatch, struct error *error);

/* Sends what is due. Call it before each step of the loop, and by `*deadline`. Fails if the job
 * cannot go on. */
bool dispatch_advance(struct dispatch *dispatch, int64_t *deadline, struct error *error);
