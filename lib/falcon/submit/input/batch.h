/* Gathers rows into batches for -n, -N and -X, each of which makes one task.
 *
 * The batches depend only on the input and the options, and never on how fast the input comes. So a
 * job that is resumed finds the same ones. */
#pragma once

#include "falcon/submit/input/cells.h"
#include "falcon/submit/input/template.h"

/* What the batches depend on, apart from the command line and the input. */
struct batch_limits {
    uint64_t slots; /* over which -X spreads the rows; 0 is 1 */
    uint64_t bytes; /* that the system allows a command; 0 for as many as is usual */
};

struct batch_options {
    uint64_t max_args;         /* -n, or 0 */
    uint64_t max_replace_args; /* -N, or 0 */
    bool fills_command;        /* -X */
    bool omits_values;         /* -n 0 or -N 0 */
    struct batch_limits limits;
};

static inline bool batch_is_wanted(const struct batch_options *options)
{
    return options->max_args || options->max_replace_args || options->fills_command;
}

/* Returns the most rows that a batch may have by the options: 1 without any, or else UINT64_MAX. */
uint64_t batch_rows_max(const struct batch_options *options);

/* Returns the `bytes` of the limits on this host, for tasks that get `environ` and `more_words`. It
 * is a power of two, so that it seldom changes with the environment. */
uint64_t batch_system_bytes(struct span more_words);

/* Start from {.options = ..., .template = ...}. The template is NULL for a worker. */
struct batch {
    const struct batch_options *options;
    const struct template *template;
    bool has_ended; /* the caller sets it once no more rows will come */

    /* The rows that have been read ahead. Those before `first` have been taken. */
    struct cells waiting;
    struct batch_row *rows;
    size_t first, count, capacity;
    uint64_t waiting_bytes;

    uint64_t share; /* the rows for each slot, once the last are being spread; or 0 */
    uint64_t taken_rows, taken_batches;
    struct cells taken;
};

void batch_free(struct batch *batch);

/* Returns whether more rows must be added before a batch can be taken. */
bool batch_wants_row(const struct batch *batch);
void batch_add_row(struct batch *batch, const struct cells *row);

/* Fails if the next batch is too large, and may not be cut. */
bool batch_check(const struct batch *batch, struct error *error);

/* Returns the values of the next batch, which are valid until the next call, or NULL at the end. */
const struct cells *batch_take(struct batch *batch);

/* Returns how many batches there will be for so many rows in all, or 0 if that is 0. */
uint64_t batch_estimate(const struct batch *batch, uint64_t rows);
