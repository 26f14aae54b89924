/* The part of an executor's session that concerns the job's warm workers: their contexts, what they
 * print outside any task, and their end. The processes themselves belong to the host. */
#pragma once

#include "falcon/core/context.h"
#include "falcon/proto/message.h"

struct executor_session;
struct executor_sessions;

/* A session's workers. The host sets `handle` when it starts the first, and may read the rest. */
struct executor_workers {
    void *handle;
    const struct message *job; /* the JOB, whose `argv` is their command */
    struct executor_session *session;
    struct context *contexts[CONTEXT_REGISTERS];
    bool is_finishing;
};

/* Returns the context with this number, or NULL if it has not arrived or has been replaced. */
struct context *executor_workers_context(const struct executor_workers *workers, uint64_t number);

/* Sends what a worker has written to stderr while it had no task. */
void executor_workers_write(const struct executor_workers *workers, struct span data);

/* Returns whether the submitter keeps up with what it is sent. */
bool executor_workers_may_write(const struct executor_workers *workers);

/* Fails the whole job, because a worker has broken its protocol. `type` is MESSAGE_FAULT or
 * MESSAGE_SURPLUS. */
void executor_workers_fail(const struct executor_workers *workers, enum message_type type,
                           const char *why);

/* Reports that all have exited, after the host's `finish_workers`. It clears `handle`. */
void executor_workers_report_finished(struct executor_workers *workers);

/* Only executor_sessions.c calls the functions below. */

void executor_workers_take_context(struct executor_workers *workers, const struct message *message);

/* Lets the workers exit by themselves, and then tells the submitter. */
void executor_workers_finish(const struct executor_sessions *sessions,
                             struct executor_workers *workers);

/* Has the workers killed, and frees the contexts. */
void executor_workers_end(const struct executor_sessions *sessions,
                          struct executor_workers *workers);
