/* A row is a task as a file gives it: with names, where a struct trace_task has hashes and
 * dependency counters. This module hashes names, and packs rows into records for sorting. */
#pragma once

#include "base/buf.h"
#include "base/random.h"
#include "io/sorter.h"

/* An absent value is 0 or empty. */
struct row {
    int64_t submit;
    int64_t duration;
    struct span job;
    struct span task;
    struct span user;
    struct span object;
    struct span prefer; /* the bytes of an array of uint32_t */
    struct span after;  /* words, as in base/words.h */
    uint64_t input_bytes;
    double cpus;
    double memory;
    struct row_use {
        int64_t cpu_time;
        double memory; /* the peak, in bytes */
        bool has_cpu_time;
    } use; /* as it was measured */
    uint32_t gpus;
    bool is_within_node;
    int64_t priority;
    struct row_batch {
        int64_t requested; /* the time limit */
        int64_t wait;      /* from `submit` to the start, as the log records it */
        struct span partition;
        uint32_t nodes;
        bool has_wait;
        bool is_exclusive;
    } batch;          /* what only a batch system knows */
    uint32_t repeats; /* how many more tasks the row stands for */
    uint64_t line;    /* stored only with an `after`, whose faults are found later */
};

/* The keys of the native format, in the order in which they are written. */
enum row_key {
    ROW_JOB,
    ROW_TASK,
    ROW_SUBMIT,
    ROW_DURATION,
    ROW_USER,
    ROW_PRIORITY,
    ROW_CPUS,
    ROW_MEMORY,
    ROW_GPUS,
    ROW_WITHIN,
    ROW_CPU_TIME,
    ROW_MAX_RSS,
    ROW_OBJECT,
    ROW_INPUT_BYTES,
    ROW_PREFER,
    ROW_AFTER,
    ROW_REQUESTED,
    ROW_RECORDED_WAIT,
    ROW_NODES,
    ROW_EXCLUSIVE,
    ROW_PARTITION,
    ROW_KEY_COUNT,
};

extern const struct span row_keys[ROW_KEY_COUNT];

/* The limit on `cpus`, on `gpus`, on `nodes`, and on a node's number. */
enum { ROW_COUNT_MAX = 1000000000 };

/* Returns the mean number of cpus that the task kept busy, or -1 if that is unknown. */
static inline double row_used_cpus(const struct row *row)
{
    return row->use.has_cpu_time && row->duration > 0
               ? (double)row->use.cpu_time / (double)row->duration
               : -1;
}

/* Returns the hash of a name, which is 0 only for an empty one. */
uint64_t row_hash(struct span name);

/* Returns the hash of a number's digits, without formatting them. `number` is below 10^18. */
static inline uint64_t row_hash_number(uint64_t number)
{
    return random_mix(number + 1);
}

/* Replaces the contents of `out` with all of the row but `submit`. */
void row_encode(const struct row *row, struct buf *out);

/* Unpacks a record, into which the spans then point. It leaves `submit` unchanged. */
void row_decode(struct span record, struct row *row);

/* Takes the next row from a sorter; it is valid until the next call. Returns false at the end or
 * after a failure, which sorter_check() then reports. */
static inline bool row_next_sorted(struct sorter *rows, struct row *row)
{
    struct span record;
    if (!sorter_next(rows, &row->submit, &record))
        return false;
    row_decode(record, row);
    return true;
}
