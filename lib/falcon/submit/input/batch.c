#include "falcon/submit/input/batch.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/words.h"

enum {
    /* Linux allows this much to one argument, such as a script. -X keeps to it as xargs does. */
    ARGUMENT_BYTES = 128 << 10,
    /* This is half of what Linux usually allows, as an executor's limit and variables may differ.
     */
    COMMAND_BYTES = 1 << 20,
    COMMAND_BYTES_MIN = 4 << 10,
    EXECUTOR_VARIABLES_BYTES = 16 << 10,
    READ_AHEAD_BYTES = 8 << 20,
};

struct batch_row {
    size_t end;     /* of its values in `waiting` */
    uint64_t bytes; /* that it adds to a command */
};

uint64_t batch_rows_max(const struct batch_options *options)
{
    uint64_t stated = MAX(options->max_args, options->max_replace_args);
    return stated ? stated : options->fills_command ? UINT64_MAX : 1;
}

uint64_t batch_system_bytes(struct span more_words)
{
    int64_t room = sysconf(_SC_ARG_MAX) - EXECUTOR_VARIABLES_BYTES;
    for (char **entry = environ; entry && *entry; entry++)
        room -= (int64_t)(strlen(*entry) + 1 + sizeof *entry);
    for (struct span word; words_next(&more_words, &word);)
        room -= (int64_t)(word.size + 1 + sizeof(char *));
    int64_t bytes = COMMAND_BYTES;
    while (bytes > room && bytes > COMMAND_BYTES_MIN)
        bytes /= 2;
    return (uint64_t)bytes;
}

void batch_free(struct batch *batch)
{
    cells_free(&batch->waiting);
    cells_free(&batch->taken);
    free(batch->rows);
}

/* A command that takes values by their positions would get the wrong ones after a short batch. */
static bool must_be_whole(const struct batch *batch)
{
    return batch->template && template_demands(batch->template).position_max &&
           batch_rows_max(batch->options) != UINT64_MAX;
}

/* Returns the bytes that a batch's rows may add to its command. */
static uint64_t room_for_rows(const struct batch *batch)
{
    if (must_be_whole(batch))
        return TEMPLATE_COMMAND_MAX;
    const struct batch_options *options = batch->options;
    struct template_demands demands =
        batch->template ? template_demands(batch->template) : (struct template_demands){0};
    bool is_counted = batch_rows_max(options) != UINT64_MAX;
    uint64_t bytes = demands.is_script || !is_counted ? ARGUMENT_BYTES : COMMAND_BYTES;
    if (options->limits.bytes)
        bytes = MIN(bytes, options->limits.bytes);
    return bytes - MIN(bytes, demands.fixed_bytes);
}

/* To spread the last rows evenly, -X must see the end while a batch for each slot remains. */
bool batch_wants_row(const struct batch *batch)
{
    const struct batch_options *options = batch->options;
    uint64_t rows_max = batch_rows_max(options), bytes = room_for_rows(batch);
    size_t rows = batch->count - batch->first;
    if (rows_max == UINT64_MAX)
        bytes = MIN(bytes * MAX(options->limits.slots, 1), READ_AHEAD_BYTES);
    return !batch->has_ended && batch->waiting_bytes <= bytes &&
           (options->fills_command ? rows <= rows_max : rows < rows_max);
}

void batch_add_row(struct batch *batch, const struct cells *row)
{
    uint64_t bytes = 0;
    bool is_measured = batch->template && !must_be_whole(batch);
    for (size_t i = 0; i < row->count; i++) {
        struct span value = cells_get(row, i);
        bytes += is_measured ? template_bytes_for(batch->template, value) : value.size + 1;
        cells_add(&batch->waiting, value);
    }
    if (batch->count == batch->capacity) {
        batch->capacity = 2 * batch->capacity + 16;
        batch->rows = mem_resize(batch->rows, batch->capacity, sizeof *batch->rows);
    }
    batch->rows[batch->count++] = (struct batch_row){batch->waiting.count, bytes};
    batch->waiting_bytes += bytes;
}

bool batch_check(const struct batch *batch, struct error *error)
{
    return batch->waiting_bytes <= TEMPLATE_COMMAND_MAX || !must_be_whole(batch) ||
           error_input(error, "the values of task %" PRIu64 " are longer than the limit of %d MiB",
                       batch->taken_batches + 1, TEMPLATE_COMMAND_MAX >> 20);
}

static size_t first_value(const struct batch *batch)
{
    return batch->first ? batch->rows[batch->first - 1].end : 0;
}

static void drop_taken_rows(struct batch *batch)
{
    size_t dropped = first_value(batch);
    struct cells rest = {0};
    cells_add_range(&rest, &batch->waiting, dropped, batch->waiting.count);
    cells_clear(&batch->waiting);
    cells_add_range(&batch->waiting, &rest, 0, rest.count);
    cells_free(&rest);
    batch->count -= batch->first;
    for (size_t i = 0; i < batch->count; i++) {
        batch->rows[i] = batch->rows[batch->first + i];
        batch->rows[i].end -= dropped;
    }
    batch->first = 0;
}

const struct cells *batch_take(struct batch *batch)
{
    const struct batch_options *options = batch->options;
    size_t rows = batch->count - batch->first, start = first_value(batch);
    if (!rows)
        return NULL;
    if (batch->has_ended && options->fills_command && !batch->share)
        batch->share = howmany(rows, MAX(options->limits.slots, 1));
    uint64_t rows_max = batch->share ? batch->share : batch_rows_max(options);
    uint64_t room = room_for_rows(batch), bytes = 0;
    size_t taken = 0;
    do
        bytes += batch->rows[batch->first + taken++].bytes;
    while (taken < MIN(rows, rows_max) && bytes + batch->rows[batch->first + taken].bytes <= room);

    batch->first += taken;
    batch->waiting_bytes -= bytes;
    batch->taken_rows += taken;
    batch->taken_batches++;
    cells_clear(&batch->taken);
    cells_add_range(&batch->taken, &batch->waiting, start, first_value(batch));
    if (2 * batch->first >= batch->count)
        drop_taken_rows(batch);
    return &batch->taken;
}

/* The batches to come are taken to be as large as those so far. */
uint64_t batch_estimate(const struct batch *batch, uint64_t rows)
{
    uint64_t size = batch->taken_batches ? howmany(batch->taken_rows, batch->taken_batches)
                                         : batch_rows_max(batch->options);
    if (!rows || size == UINT64_MAX)
        return 0;
    uint64_t left = rows - MIN(rows, batch->taken_rows);
    size = batch->share ? MIN(size, batch->share) : size;
    return batch->taken_batches + left / size + (left % size != 0);
}
