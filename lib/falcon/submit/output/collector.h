/* Buffers each task's output until its turn to be printed. With -k that is the input's order. */
#pragma once

#include "falcon/submit/output/commit.h"
#include "falcon/submit/output/printer.h"

struct collector_options {
    enum {
        COLLECT_TEXT,
        COLLECT_JSON,
        COLLECT_NOTHING,  /* output is dropped, and only failures are named */
        COLLECT_SILENTLY, /* it is kept until the task finishes, and nothing is printed */
    } form;
    bool keep_order;
    bool line_buffer;
    bool tag;
    const char *job; /* its FALCON_JOB, for results in JSON; or NULL */
};

struct collector;

/* Once a task is printed it goes to `commit`, or is freed if that is NULL. */
struct collector *collector_create(const struct collector_options *options, struct printer *printer,
                                   struct spool_pool *pool, struct commit *commit);
void collector_destroy(struct collector *collector);

/* For a job without a log or a journal: printed tasks go to `spares`, and not to `commit`. */
void collector_use_spares(struct collector *collector, struct task_spares *spares);

/* Takes over a task. Tasks are entered in order of seq, unless a gap is set. */
void collector_enter(struct collector *collector, struct task_record *task);

/* The first task that will be entered out of order. No later task has its turn before it. */
struct collector_gap {
    uint64_t seq;    /* 0 for none */
    bool is_blocked; /* other tasks must finish before it can be entered */
};

/* Call it whenever the gap has changed, and before a task beyond it can finish. */
void collector_set_gap(struct collector *collector, struct collector_gap gap);

/* Returns whether nothing can be printed until another task is entered. The first that is ready
 * must then be entered whatever the functions below say. */
bool collector_needs_task(const struct collector *collector);

/* Returns the first unfinished task, or NULL. `order_link` leads to the others. */
const struct task_record *collector_unfinished(const struct collector *collector);

/* Returns whether so many tasks are held, or are due to be printed, that no more should be
 * entered. */
bool collector_is_full(const struct collector *collector);

/* Returns the bytes of the long arguments of unfinished tasks for a function or a worker. These do
 * not count towards collector_is_full(), as one of them could fill it. */
size_t collector_long_values(const struct collector *collector);

/* Returns whether there is room for the output of a task that has been entered. Output that waits,
 * for its turn or for the reader, may take half of the free space in $TMPDIR. Beyond that only the
 * task whose turn it is may start, and only while the reader keeps up. If that task is blocked,
 * the first unfinished one stands in for it. */
bool collector_has_room_for(const struct collector *collector, const struct task_record *task);

/* Returns whether the likely output of so many more tasks of functions or workers could wait for
 * its turn. Those start without being asked about, so they are held back before they are queued. */
bool collector_has_room_for_calls(const struct collector *collector, size_t count);

bool collector_add_output(struct collector *collector, struct task_record *task, int fd,
                          struct span data, struct error *error);

/* Reports that the task has its result. The task may be freed at once. */
void collector_finish(struct collector *collector, struct task_record *task);

/* Returns whether tasks whose turn has come wait on disk. collector_advance() prints some. */
bool collector_is_behind(const struct collector *collector);
bool collector_advance(struct collector *collector, struct error *error);

/* Frees the unfinished tasks of a job that ends early, which gives the others their turn. What a
 * worker has written to stderr in one of them is printed, as it may tell why the job has ended. */
void collector_drop_unfinished(struct collector *collector);
