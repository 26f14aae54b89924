/* Falcon's function tasks: writing them, and submitting them. See falcon(3). */
#ifndef FALCON_H
#define FALCON_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum { FALCON_NAME_MAX = 63, FALCON_ARGUMENT_MAX = 64, FALCON_RESULT_MAX = 256 };

/* A plug-in, for falcon-exec --plugin, defines falcon_functions and links nothing. */

struct falcon_call {
    const char *argument; /* a NUL follows it */
    size_t argument_size;
    char *result;                  /* room for FALCON_RESULT_MAX bytes */
    size_t result_size;            /* 0 until the function sets it */
    const volatile int *cancelled; /* not 0 once nobody waits for the result */
};

/* The function never blocks, and returns within microseconds. It then runs without a thread
 * of its own. */
enum { FALCON_QUICK = 1 };

struct falcon_function {
    const char *name;
    /* Returns 0, or 1 to 255 with the reason as its result. Several threads may be in it. */
    int (*run)(struct falcon_call *call);
    unsigned flags;
};

extern const struct falcon_function falcon_functions[]; /* up to one with no name */

/* A program that submits links -lfalcon. Each `struct falcon` is a job, for one thread at a time.
 * The functions that return int give -1 on failure, which falcon_error() describes. */

struct falcon;

struct falcon_result {
    uint64_t id;
    int status;       /* the function's; 127 if unknown, 126 if it could not start, -1 if lost */
    const char *data; /* a NUL follows it */
    size_t size;
    const char *node;
    unsigned attempts;
    int64_t wait_ns; /* from falcon_submit() to its last start */
    int64_t run_ns;
};

/* `options` are KEY=VALUE, up to a NULL, and may be NULL. Returns NULL on failure. */
struct falcon *falcon_open(const char *const *options);

/* Abandons the tasks that have no result yet. */
void falcon_close(struct falcon *job);

/* Sets where the tasks submitted from now on run. Each list ends with NULL, or is NULL. */
int falcon_place(struct falcon *job, int priority, const char *const *prefer,
                 const char *const *require);

/* Adds a task, whose result will have `id`. Tasks leave in batches: at the latest at a
 * falcon_next() that has no result ready, or at falcon_flush(). */
int falcon_submit(struct falcon *job, uint64_t id, const char *function, const void *argument,
                  size_t size);
int falcon_flush(struct falcon *job);

/* Returns 1 and a result, which lasts until the next call; or 0 if none came in `timeout_ns`. With
 * a negative timeout it waits for as long as any task is left. */
int falcon_next(struct falcon *job, int64_t timeout_ns, const struct falcon_result **result);

/* Why this thread's last call failed. */
const char *falcon_error(void);

/* What holds the job up, such as a tag that no executor provides, if that is news; or NULL. */
const char *falcon_notice(struct falcon *job);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
