/* Compares what a job's tasks have asked for with what they have used, and recommends better
 * requests. It takes the same memory for any number of tasks, and does no I/O. */
#pragma once

#include "falcon/core/task.h"

/* The unit of each is a thousandth of a cpu, a byte, and a nanosecond. */
enum sizing_resource { SIZING_CPUS, SIZING_MEMORY, SIZING_TIME, SIZING_RESOURCES };

enum { SIZING_CPU = 1000 };

struct sizing_totals {
    int64_t cpu_ns;
    uint64_t max_rss_bytes; /* 0 if no command has run */
};

/* It is about the tasks whose requests for one resource are within a quarter of each other. */
struct sizing_advice {
    enum sizing_resource resource;
    bool is_too_small;
    uint64_t tasks;     /* for which the request was wrong */
    uint64_t killed;    /* those of them that ran out of memory */
    uint64_t requested; /* the most, or 0 if they have not asked */
    uint64_t used;      /* the most */
    uint64_t suggested;
};

struct sizing;

struct sizing *sizing_create(void);
void sizing_destroy(struct sizing *sizing);

/* Takes account of a finished task. */
void sizing_add(struct sizing *sizing, const struct task_record *task);

struct sizing_totals sizing_totals(const struct sizing *sizing);

/* Gives the next advice. Start `*cursor` from 0. */
bool sizing_next_advice(const struct sizing *sizing, size_t *cursor, struct sizing_advice *advice);

/* These append the advice as a sentence, and its option, such as "--memory 2G". */
void sizing_describe(const struct sizing_advice *advice, struct buf *out);
void sizing_write_option(const struct sizing_advice *advice, struct buf *out);
