/* One run of a function, with the memory for its argument and its result. */
#pragma once

#include "base/buf.h"
#include "falcon/falcon.h"

struct invocation {
    const struct falcon_function *function;
    volatile int cancelled;
    uint8_t exit;
    struct span argument; /* a NUL follows it */
    struct span result;

    /* What they point to. Only long ones are allocated. */
    char *long_argument;
    char *long_result;
    char short_argument[FALCON_ARGUMENT_MAX + 1];
    char short_result[FALCON_RESULT_MAX];
};

/* Copies the argument. */
void invocation_prepare(struct invocation *invocation, const struct falcon_function *function,
                        struct span argument);
void invocation_free(struct invocation *invocation);

/* Runs the function in this thread. An argument or a result that is too long for it fails the run.
 */
void invocation_run(struct invocation *invocation);
