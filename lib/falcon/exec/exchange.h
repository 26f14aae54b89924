/* Gives a worker one task on its stdin, and reads the answer from its stdout, as a line or as a
 * frame. It blocks, so it runs on a thread. falcon-submit(1) describes both formats.
 *
 * A worker reads one task at a time, even with pipelining.h. So no task is stuck behind a long one,
 * and its stderr, a timeout and a crash each belong to a known task. */
#pragma once

#include "falcon/core/context.h"

enum exchange_end {
    EXCHANGE_ANSWERED,
    EXCHANGE_HAS_ERRORS, /* what it has written to stderr should be passed on before going on */
    EXCHANGE_CLOSED,     /* it has exited, or closed its stdout */
    EXCHANGE_TOO_LONG,   /* the answer is above FALCON_DATA_MAX */
    EXCHANGE_SURPLUS,    /* it has printed more than it was asked for */
    EXCHANGE_MALFORMED,  /* what it has printed is no frame */
};

/* The executor's end of a worker. Set the first group of members, and start the rest from {0}. */
struct exchange {
    int input; /* these three do not block */
    int output;
    int errors;
    int exit; /* readable once the worker has exited */
    bool is_framed;
    struct buf unsent; /* may start with what the worker is to read before its first task */

    size_t sent;
    size_t task_size; /* how many of the last bytes of `unsent` are the current task */
    struct buf received;
    size_t taken;    /* how much of that belongs to earlier tasks */
    size_t searched; /* how much of the rest is known to have no newline */
    size_t owed;     /* the tasks whose answers exchange_await() has yet to return */
    struct context_cache contexts;
    bool has_closed_errors;
    bool has_answered;
    int64_t quiet_answers; /* since it last wrote to stderr */
};

/* What a worker has said about one task. Start from {0}. */
struct exchange_answer {
    uint8_t status;
    struct span data; /* a line has its newline */
    struct buf errors;
    char *long_data; /* `data` points to one of these */
    char short_data[128];
};

void exchange_answer_free(struct exchange_answer *answer);

/* Starts a task, and writes as much of it as the pipe takes. `context` may be NULL. */
void exchange_begin(struct exchange *exchange, struct span input, const struct context *context);

/* The next three are for pipelining.h. This appends a task to `unsent`. */
void exchange_add_task(struct exchange *exchange, struct span input, const struct context *context);

/* Reads what the worker's stdout holds now. Returns false if that is nothing. */
bool exchange_receive(struct exchange *exchange);

/* Counts the whole answers that have been received from `*offset` on, and moves that past them. */
size_t exchange_count_answers(const struct exchange *exchange, size_t *offset);

/* Waits for the answer. After EXCHANGE_HAS_ERRORS, call it again. */
enum exchange_end exchange_await(struct exchange *exchange, struct exchange_answer *answer);

/* Returns whether the worker has read none of the current task. */
bool exchange_is_unread(const struct exchange *exchange);

/* Returns how many bytes wait in a pipe. */
size_t exchange_pipe_size(int fd);

/* Frees the buffers, and leaves the descriptors open. */
void exchange_free(struct exchange *exchange);
