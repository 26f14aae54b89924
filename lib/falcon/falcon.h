/* The public interface of libfalcon: how to write a function task, and how to submit calls,
 * commands and the tasks of a worker from a program. See falcon(3). */
#ifndef FALCON_H
#define FALCON_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum { FALCON_NAME_MAX = 63, FALCON_ARGUMENT_MAX = 64, FALCON_RESULT_MAX = 256 };

/* The limit on the argument and on the result of a worker's task, or of a FALCON_LARGE function. */
enum { FALCON_DATA_MAX = 16 << 20 };

/* A plug-in, for falcon-exec --plugin, defines falcon_functions and links nothing. */

struct falcon_call {
    const char *argument; /* a NUL follows it */
    size_t argument_size;
    char *result;                  /* room for FALCON_RESULT_MAX or FALCON_DATA_MAX bytes */
    size_t result_size;            /* 0 until the function sets it */
    const volatile int *cancelled; /* nonzero once nobody waits for the result */
};

enum {
    /* It never blocks, and returns within microseconds. It runs without a thread of its own. */
    FALCON_QUICK = 1,
    /* Its argument and its result may each have FALCON_DATA_MAX bytes. */
    FALCON_LARGE = 2
};

struct falcon_function {
    const char *name;
    /* Returns 0, or 1 to 255 with the reason as its result. Several threads may call it at once. */
    int (*run)(struct falcon_call *call);
    unsigned flags;
};

extern const struct falcon_function falcon_functions[]; /* ends with an entry that has no name */

/* A program that submits links -lfalcon. Each `struct falcon` is a job, for one thread at a time.
 * The functions that return int give -1 on failure, which falcon_error() describes. */

struct falcon;

/* A command's stdout or stderr was longer than FALCON_DATA_MAX, and only its start is kept. */
enum { FALCON_TRUNCATED = 1 };

struct falcon_result {
    uint64_t id;
    int status;       /* the task's; 127 if unknown, 126 if it could not start, -1 if lost */
    const char *data; /* the result, or a command's stdout; a NUL follows it */
    size_t size;
    const char *node;
    unsigned attempts;
    int64_t wait_ns; /* from falcon_submit() to its last start */
    int64_t run_ns;
    const char *errors; /* a command's stderr; a NUL follows it */
    size_t errors_size;
    unsigned flags; /* FALCON_TRUNCATED, or 0 */
};

/* The worker reads and writes frames, and not lines. */
enum { FALCON_FRAMED = 1 };

/* A command that starts once in each slot, and answers one task after another. */
struct falcon_worker {
    const char *const *argv; /* ends with NULL */
    unsigned flags;          /* FALCON_FRAMED, or 0 */
    const void *data;        /* what it gets on stdin before its first task */
    size_t size;
};

/* `options` is NULL, or a list of KEY=VALUE that ends with NULL. Returns NULL on failure. */
struct falcon *falcon_open(const char *const *options);

/* Does the same for a job that has a worker. */
struct falcon *falcon_open_worker(const char *const *options, const struct falcon_worker *worker);

/* Waits for the workers to exit, once every task has finished. No task may follow. */
int falcon_finish(struct falcon *job);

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

/* These add a command, whose `argv` ends with NULL, and a task for the job's worker. */
int falcon_submit_command(struct falcon *job, uint64_t id, const char *const *argv);
int falcon_submit_input(struct falcon *job, uint64_t id, const void *input, size_t size);

/* Sets data that the framed worker's tasks share from now on, or none if `data` is NULL. */
int falcon_set_context(struct falcon *job, const void *data, size_t size);

/* Returns how many more tasks the switch could use now. Any beyond that would wait in the job. */
size_t falcon_room(struct falcon *job);

/* Returns the slots of the job's private executor, or 0 if the job uses a shared switch. */
unsigned falcon_slots(const struct falcon *job);

/* Returns a descriptor that is readable whenever falcon_next() has work to do. The job owns it. */
int falcon_fd(struct falcon *job);

/* Returns 1 and a result, which lasts until the next call, or 0 if none came within `timeout_ns`.
 * With a negative timeout it waits for as long as any task is left. */
int falcon_next(struct falcon *job, int64_t timeout_ns, const struct falcon_result **result);

/* Returns what workers have written to stderr since the last call, or NULL if nothing. It lasts
 * until the next. */
const char *falcon_worker_errors(struct falcon *job, size_t *size);

/* Returns why this thread's last call failed. */
const char *falcon_error(void);

/* Returns the latest warning, such as that no executor provides a tag, or NULL if none is new. */
const char *falcon_notice(struct falcon *job);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
