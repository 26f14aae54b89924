/* A task that an executor has taken, and how its output and its end reach its submitter. */
#pragma once

#include <sys/queue.h>

#include "falcon/core/executor.h"
#include "falcon/core/executor_workers.h"
#include "falcon/proto/amounts.h"
#include "falcon/proto/call.h"
#include "falcon/proto/message.h"

/* A task that holds a slot or waits for one. The host may read the first three members, and set
 * the next two. */
struct execution {
    struct wire_task task;
    struct amounts *needs; /* what is booked for it, or NULL if it asks for nothing */
    int64_t lease_end;     /* when it must be told to stop, because another attempt may follow */
    void *handle;
    int64_t ended_at; /* if the host reports the end some time after it; or 0 */

    struct executor_session *session; /* NULL once no submitter has to wait for its end */
    struct execution_list *list;
    uint64_t tags;
    int64_t deadline;
    int64_t taken_at;
    int64_t claimed_at;     /* 0 unless it was claimed over an open session */
    uint64_t missing_input; /* the bytes of its block that have yet to come */
    bool has_long_input;    /* so long that it would be a waste to give the task back */
    bool is_command;
    bool is_assigned; /* it came from the switch, which is owed a completion */
    TAILQ_ENTRY(execution) link;
    TAILQ_ENTRY(execution) age_link;
};

/* Returns the workers of the execution's job. Call it only while the host is asked to start it. */
struct executor_workers *execution_workers(const struct execution *execution);

/* Returns false if the submitter is so far behind that the host should wait for `resume`. */
bool execution_may_write(const struct execution *execution);
void execution_write(struct execution *execution, int fd, struct span data);

/* These report how a task has ended, and free the execution. `result` needs no type or serial. */
void execution_end(struct executor_sessions *sessions, int64_t now, struct execution *execution,
                   struct message *result);
void execution_return(struct executor_sessions *sessions, int64_t now, struct execution *execution,
                      const struct call_result *result);

/* Reports a task that could not start here, and frees the execution. `why` becomes its stderr. */
void execution_fail(struct executor_sessions *sessions, int64_t now, struct execution *execution,
                    int exit, unsigned flags, const char *why);

/* Hands back a task for which the node has no room now. Its slot stays unused for a moment. */
void execution_decline(struct executor_sessions *sessions, int64_t now,
                       struct execution *execution);

/* Reports a granted function that does not return. It keeps its slot until it does. */
void execution_abandon(struct executor_sessions *sessions, struct execution *execution,
                       struct message *result);

/* Only the core calls the functions below. */

struct execution *execution_create(struct executor_sessions *sessions,
                                   struct executor_session *session, const struct wire_task *task,
                                   struct execution_list *list);
void execution_move(struct execution *execution, struct execution_list *list);

/* Frees the execution, its slot and what is booked for it. */
void execution_release(struct executor_sessions *sessions, struct execution *execution,
                       enum wire_status status);

/* Takes it from its session, and leaves its slot unused for `ns`. */
void execution_hold_back(struct executor_sessions *sessions, struct execution *execution,
                         int64_t ns);

/* Tells the submitter of a call that has started unclaimed, unless it knows. */
void execution_hold(struct executor_session *session, struct execution *execution);

/* Moves the end of its lease. */
void execution_renew(const struct executor_sessions *sessions, struct execution *execution,
                     int64_t end);

/* Takes it from its session while it still runs. */
void execution_orphan(struct executor_sessions *sessions, struct execution *execution);
