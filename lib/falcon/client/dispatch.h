/* Runs the submitter's protocol over real sockets and clocks. It takes tasks, gets them to
 * executors through the switch, and reports their results to an observer. falcon-submit and
 * libfalcon both use it. */
#pragma once

#include "falcon/client/connections.h"
#include "falcon/client/local.h"
#include "falcon/client/state_dir.h"
#include "falcon/core/submitter_sessions.h"
#include "falcon/proto/key.h"
#include "net/loop.h"

struct dispatch_options {
    struct state_dir_switch target; /* without an origin, a private switch and executor run */
    struct local_places places;     /* for those two */
    struct key key;
    const char *program;   /* the name before its own messages in a task's stderr */
    uint16_t limit;        /* on the tasks that run at once, or 0 */
    struct message job;    /* a JOB, which may name a worker */
    const char *dpdk_port; /* in place of the target's own, or NULL */
    int64_t busy_poll_ns;
    struct attempts_rules rules;
    bool may_close;                 /* dispatch_close() may be called, so all calls are claimed */
    struct buf plugins;             /* words: paths, for a private executor */
    int64_t lease_ns;               /* 0 for the default */
    int64_t timeout_ns;             /* for a task without its own, or 0 */
    int64_t queue_timeout_ns;       /* how long tasks may wait while none runs, or 0 */
    struct amounts local_resources; /* the named ones of a private executor */
    struct connections_ports callback_ports;
};

/* Parses an option into `lease_ns`. */
options_setter dispatch_set_lease;

struct dispatch;

/* `options` must outlive the result. Returns NULL on failure. */
struct dispatch *dispatch_create(const struct dispatch_options *options, struct loop *loop,
                                 struct attempts_observer observer, struct error *error);

/* Call it once every task has finished. It runs the loop until the job's workers have exited, which
 * takes a few seconds at most. Fails if one has printed more than it was asked for. */
bool dispatch_finish(struct dispatch *dispatch, struct loop *loop, struct error *error);

/* Returns whether a worker has printed too many answers, so that any result may be wrong. */
bool dispatch_has_surplus(const struct dispatch *dispatch);

/* Ends the tasks that still run. */
void dispatch_destroy(struct dispatch *dispatch);

/* Returns how many tasks to add now. */
size_t dispatch_room(const struct dispatch *dispatch);

/* Returns whether the switch may lack a feature that an added task demands. A caller that must
 * start no task after a refused one adds none until the switch has answered. */
bool dispatch_is_held(const struct dispatch *dispatch);

/* Fails once the switch has been found to lack one. The job then has no more room, and
 * dispatch_advance() fails when its other tasks have ended. */
bool dispatch_check_features(const struct dispatch *dispatch, struct error *error);

/* Adds a task. One that cannot run, such as for too long an argument, is finished at once. */
void dispatch_add(struct dispatch *dispatch, struct task_record *task, int64_t now);

/* Says that some task of the job will have needs. dispatch_add() finds that out too, but later. */
void dispatch_expect_needs(struct dispatch *dispatch);

/* Lets tasks start only in dispatch_advance(), and only while all that run take at most `count`
 * cpus. It is for a local job whose options have a `limit`. */
void dispatch_limit_running(struct dispatch *dispatch, size_t count);

/* These return the cpus of the running tasks, and of the next that waits for that limit, or 0. */
size_t dispatch_running_cpus(const struct dispatch *dispatch);
size_t dispatch_widest_claim(const struct dispatch *dispatch);

/* Starts no more tasks. Those that wait no longer count as unfinished. */
void dispatch_close(struct dispatch *dispatch);

size_t dispatch_running(const struct dispatch *dispatch);
size_t dispatch_unfinished(const struct dispatch *dispatch);

/* Returns the node on which an unfinished task runs, or NULL if it waits. */
const char *dispatch_node_of(const struct task_record *task);

/* Appends why a task that has been added waits, as a clause such as "no executor has 2 GPUs".
 * Without a task it gives the main reason for the job, or nothing if no task waits. */
void dispatch_explain_wait(const struct dispatch *dispatch, const struct task_record *task,
                           struct buf *out);

/* Stops or resumes reading the tasks' output. */
void dispatch_pause(struct dispatch *dispatch, bool paused);

/* Extends the queue timeout by `ns`, for which the caller has not run the loop. */
void dispatch_extend_deadline(struct dispatch *dispatch, int64_t ns);

/* Returns false once a callback of the observer has failed. */
bool dispatch_check(const struct dispatch *dispatch, struct error *error);

/* Sends what is due. Call it before each step of the loop, and by `*deadline`. Fails if the job
 * cannot go on. */
bool dispatch_advance(struct dispatch *dispatch, int64_t *deadline, struct error *error);
