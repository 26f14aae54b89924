#include "falcon/submit/input/combinations.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "falcon/falcon.h"

enum { KEPT_LINES_MEMORY = 1 << 20 };

/* `pool` is NULL if the lines will not be read again. */
static bool open_lines(struct values *values, const struct task_source_options *options,
                       size_t file_index, struct spool_pool *pool, struct error *error)
{
    struct input *input = task_source_open_file(options, file_index, error);
    if (!input)
        return false;
    *values = values_of_lines(input, options->delimiter, pool);
    if (rows_are_split(&options->columns))
        return true;
    values->allows_nul = options->is_framed;
    if (options->is_function || options->worker.size)
        values_cut_lines_at(values, FALCON_DATA_MAX);
    return true;
}

bool combinations_open(struct combinations *all, const struct task_source_options *options,
                       struct error *error)
{
    size_t count = 0, files = 0, stdin_users = 0;
    const struct task_source_input *inputs = task_source_inputs(options, &count);
    *all = (struct combinations){.sources = mem_array(struct combinations_source, count),
                                 .repeats_shorter = options->links_all,
                                 .pool = spool_pool_create(KEPT_LINES_MEMORY)};
    bool is_rewound = options->links_all && count > 1;
    for (const struct task_source_input *input = inputs; all->count < count; input++) {
        struct combinations_source *source = &all->sources[all->count++];
        struct values *values = &source->rows.values;
        source->is_linked = input > inputs && (input->is_linked || options->links_all);
        source->rows.options = options->columns;
        is_rewound |= input > inputs && !source->is_linked;
        stdin_users += input->kind == TASK_SOURCE_FILE && strcmp(input->text, "-") == 0;
        if (stdin_users > 1)
            return error_input(error, "only one source can be stdin");
        if (input->kind == TASK_SOURCE_WORDS)
            *values = values_of_words(input->words, input->word_count);
        else if (input->kind == TASK_SOURCE_RANGE
                     ? !values_of_range(values, input->text, error)
                     : !open_lines(values, options, files++, is_rewound ? all->pool : NULL, error))
            return false;
        if (!rows_start(&source->rows, error))
            return false;
    }
    return true;
}

void combinations_free(struct combinations *all)
{
    for (size_t i = 0; i < all->count; i++)
        rows_free(&all->sources[i].rows);
    free(all->sources);
    spool_pool_destroy(all->pool);
    cells_free(&all->joined);
    buf_free(&all->warning);
}

enum input_status combinations_read_headers(struct combinations *all, struct error *error)
{
    for (all->current = 0; all->current < all->count; all->current++) {
        enum input_status status = rows_read_header(&all->sources[all->current].rows, error);
        if (status != INPUT_ITEM)
            return status;
    }
    all->current = 0;
    return INPUT_ITEM;
}

static size_t end_of_group(const struct combinations *all, size_t first)
{
    size_t end = first + 1;
    while (end < all->count && all->sources[end].is_linked)
        end++;
    return end;
}

static void warn_of_carriage_return(struct combinations *all, const struct rows *rows)
{
    const struct buf *bytes = &rows->row.bytes;
    if (all->has_warned || !bytes->size || bytes->data[bytes->size - 1] != '\r')
        return;
    all->has_warned = true;
    buf_printf(&all->warning,
               "%s: a value ends in CR, which is kept; if the lines end as on Windows, pass them "
               "through tr -d '\\r'",
               rows->values.name);
}

static void warn_of_excess(struct combinations *all, size_t longer, size_t end)
{
    while (longer < end && all->sources[longer].has_ended)
        longer++;
    if (longer == end || all->has_warned)
        return;
    all->has_warned = true;
    buf_printf(&all->warning,
               "%s has more values than a source that it is linked with, and the rest are not "
               "used; --link would repeat the shorter one",
               all->sources[longer].rows.values.name);
}

/* Moves each source of the group to its next row. After INPUT_WAIT it goes on where it was. */
static enum input_status advance_group(struct combinations *all, size_t end, struct error *error)
{
    for (; all->current < end; all->current++) {
        struct combinations_source *source = &all->sources[all->current];
        enum input_status status = rows_next(&source->rows, error);
        if (status == INPUT_END && !all->has_given)
            return INPUT_END;
        source->has_ended |= status == INPUT_END;
        if (status == INPUT_END && all->repeats_shorter && all->count > 1) {
            rows_rewind(&source->rows);
            status = rows_next(&source->rows, error);
        }
        if (status == INPUT_WAIT || status == INPUT_ERROR)
            return status;
        warn_of_carriage_return(all, &source->rows);
    }
    size_t ended = 0;
    for (size_t i = all->group; i < end; i++)
        ended += all->sources[i].has_ended;
    if (ended < (all->repeats_shorter ? end - all->group : 1))
        return INPUT_ITEM;
    warn_of_excess(all, all->group, end);
    return INPUT_END;
}

/* Rewinds the current group, and makes the one before it current. */
static void step_back(struct combinations *all, size_t end)
{
    for (size_t i = all->group; i < end; i++) {
        rows_rewind(&all->sources[i].rows);
        all->sources[i].has_ended = false;
    }
    do
        all->group--;
    while (all->sources[all->group].is_linked);
}

static const struct cells *join_rows(struct combinations *all)
{
    if (all->count == 1)
        return &all->sources[0].rows.row;
    cells_clear(&all->joined);
    for (size_t i = 0; i < all->count; i++) {
        const struct cells *row = &all->sources[i].rows.row;
        cells_add_range(&all->joined, row, 0, row->count);
    }
    return &all->joined;
}

enum input_status combinations_next(struct combinations *all, const struct cells **cells,
                                    struct error *error)
{
    for (bool is_whole = false; !is_whole; all->current = all->group) {
        size_t end = end_of_group(all, all->group);
        enum input_status status = advance_group(all, end, error);
        if (status == INPUT_END && all->group > 0 && all->has_given)
            step_back(all, end);
        else if (status != INPUT_ITEM)
            return status;
        else if (end < all->count)
            all->group = end;
        else
            is_whole = true;
    }
    all->has_given = true;
    *cells = join_rows(all);
    return INPUT_ITEM;
}

/* `counts` has the rows of each source. */
static uint64_t combine_counts(const struct combinations *all, const uint64_t *counts)
{
    uint64_t total = 1;
    for (size_t i = 0; i < all->count;) {
        uint64_t fewest = UINT64_MAX, most = 0;
        for (size_t end = end_of_group(all, i); i < end; i++) {
            fewest = MIN(fewest, counts[i]);
            most = MAX(most, counts[i]);
        }
        if (__builtin_mul_overflow(total, all->repeats_shorter && fewest ? most : fewest, &total))
            total = UINT64_MAX;
    }
    return total;
}

uint64_t combinations_estimate(struct combinations *all)
{
    AUTO_FREE uint64_t *counts = mem_array(uint64_t, all->count);
    for (size_t i = 0; i < all->count; i++)
        counts[i] = rows_estimate(&all->sources[i].rows);
    uint64_t total = combine_counts(all, counts);
    return total == UINT64_MAX ? 0 : total;
}

bool combinations_count(struct combinations *all, uint64_t *count, struct error *error)
{
    AUTO_FREE uint64_t *counts = mem_array(uint64_t, all->count);
    for (size_t i = 0; i < all->count; i++) {
        struct rows *rows = &all->sources[i].rows;
        bool is_range = rows->values.kind == VALUES_RANGE;
        values_keep_no_lines(&rows->values);
        enum input_status status = is_range ? INPUT_END : rows_read_header(rows, error);
        while (status == INPUT_ITEM)
            status = rows_next(rows, error);
        if (status != INPUT_END)
            return false;
        counts[i] = is_range ? rows->values.count : rows->count;
    }
    uint64_t total = combine_counts(all, counts);
    *count = MIN(total, INT64_MAX);
    return true;
}
