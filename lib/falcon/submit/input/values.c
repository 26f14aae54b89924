#include "falcon/submit/input/values.h"

#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "base/number.h"

/* A kept line follows its length and the byte that ended it. */
enum { LENGTH_SIZE = 4, HEAD_SIZE = LENGTH_SIZE + 1 };

struct values values_of_words(char *const *words, size_t count)
{
    return (struct values){.kind = VALUES_WORDS,
                           .name = mem_strdup("the list after :::"),
                           .count = count,
                           .words = words};
}

static bool parse_range(char *text, struct values_range *range)
{
    struct error ignored;
    char *step = text;
    char *last = strsep(&step, ":");
    const char *first = strsep(&last, "-");
    uint64_t end = 0;
    if (!number_parse(first, 0, INT64_MAX, &range->first, &ignored) ||
        !number_parse(last ? last : first, range->first, INT64_MAX, &end, &ignored) ||
        !number_parse(step ? step : "1", 1, INT64_MAX, &range->step, &ignored))
        return false;
    range->count = (end - range->first) / range->step + 1;
    range->width = first[0] == '0' ? (int)strlen(first) : 0;
    return true;
}

static int by_first(const void *left, const void *right)
{
    const struct values_range *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

/* A number that came twice would run its task twice. */
static bool are_disjoint(const struct values_range *ranges, size_t count)
{
    AUTO_FREE struct values_range *sorted = mem_array(struct values_range, count);
    memcpy(sorted, ranges, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_first);
    for (const struct values_range *range = sorted; range + 1 < sorted + count; range++)
        if (range->first + (range->count - 1) * range->step >= range[1].first)
            return false;
    return true;
}

bool values_of_range(struct values *values, const char *list, struct error *error)
{
    *values = (struct values){.kind = VALUES_RANGE, .name = mem_printf("--array %.100s", list)};
    if (strchr(list, '%'))
        return error_input(error, "%s: use -j for the tasks that may run at once", values->name);
    AUTO_FREE char *text = mem_strdup(list);
    size_t count = 0;
    for (char *rest = text; rest;) {
        struct values_range *range = mem_append(values->ranges, count);
        if (!parse_range(strsep(&rest, ","), range))
            return error_input(error,
                               "%s: expected FIRST-LAST[:STEP] in rising order, or a list, such as "
                               "1-100, 0-90:10 or 1,3,10-20",
                               values->name);
        values->count += range->count;
    }
    return are_disjoint(values->ranges, count) ||
           error_input(error, "%s: two of its ranges overlap", values->name);
}

struct values values_of_lines(struct input *input, char delimiter, struct spool_pool *pool)
{
    return (struct values){.kind = VALUES_LINES,
                           .name = mem_strdup(input->name),
                           .lines = lines_from(input, delimiter),
                           .kept = pool ? spool_create(pool) : NULL};
}

void values_cut_lines_at(struct values *values, size_t limit)
{
    values->lines->limit = limit;
    values->cuts_long_lines = true;
}

void values_keep_no_lines(struct values *values)
{
    spool_destroy(values->kept);
    values->kept = NULL;
}

void values_free(struct values *values)
{
    lines_close(values->lines);
    spool_destroy(values->kept);
    free(values->ranges);
    free(values->name);
}

static bool keep(const struct values *values, struct span line, struct error *error)
{
    char head[HEAD_SIZE] = {[LENGTH_SIZE] = values->ending};
    bytes_put(head, LENGTH_SIZE, line.size);
    return spool_append(values->kept, (struct span){head, sizeof head}, error) &&
           spool_append(values->kept, line, error);
}

/* A line that is too long comes in pieces, each but the last with an error. */
static enum input_status read_line(struct values *values, struct span *line, struct error *error)
{
    struct lines *lines = values->lines;
    for (;;) {
        *line = (struct span){0};
        enum input_status status = lines_next(lines, line, error);
        bool is_cut = values->cuts_long_lines && line->size > lines->limit;
        if (!is_cut && status != INPUT_ITEM)
            return status;
        bool is_rest = values->is_within_cut_line;
        values->is_within_cut_line =
            is_cut && line->data + line->size == lines->data.data + lines->start;
        if (is_cut)
            line->size = lines->limit + 1;
        if (!is_rest)
            return INPUT_ITEM;
        lines->number--;
    }
}

static enum input_status next_line(struct values *values, struct buf *value, struct error *error)
{
    struct span line;
    enum input_status status = read_line(values, &line, error);
    if (status != INPUT_ITEM)
        return status;
    if (!values->allows_nul && span_find(line, '\0') < line.size) {
        error_input(error, "no argument can hold a NUL; use -0 if it separates the values, or "
                           "iconv if the text is UTF-16");
        lines_error_at(values->lines, error);
        return INPUT_ERROR;
    }
    buf_add(value, line);
    values->ending = values->lines->ending;
    return !values->kept || keep(values, line, error) ? INPUT_ITEM : INPUT_ERROR;
}

static bool next_kept_line(struct values *values, struct buf *value, struct error *error)
{
    if (!spool_read(values->kept, values->kept_offset, HEAD_SIZE, value, error))
        return false;
    size_t size = bytes_get(value->data, LENGTH_SIZE);
    values->ending = value->data[LENGTH_SIZE];
    values->kept_offset += HEAD_SIZE + size;
    return spool_read(values->kept, values->kept_offset - size, size, value, error);
}

static void write_number(struct values *values, uint64_t index, struct buf *value)
{
    if (index - values->range_start == values->ranges[values->range].count) {
        values->range++;
        values->range_start = index;
    }
    const struct values_range *range = &values->ranges[values->range];
    buf_printf(value, "%0*" PRIu64, range->width,
               range->first + (index - values->range_start) * range->step);
}

enum input_status values_next(struct values *values, struct buf *value, struct error *error)
{
    value->size = 0;
    if (values->kind == VALUES_LINES)
        return next_line(values, value, error);
    if (values->index == values->count)
        return INPUT_END;
    uint64_t index = values->index++;
    if (values->kind == VALUES_WORDS)
        buf_add_text(value, values->words[index]);
    else if (values->kind == VALUES_RANGE)
        write_number(values, index, value);
    else if (!next_kept_line(values, value, error))
        return INPUT_ERROR;
    return INPUT_ITEM;
}

void values_rewind(struct values *values)
{
    if (values->kind == VALUES_LINES) {
        values->kind = VALUES_KEPT_LINES;
        values->count = values->lines->number;
    }
    values->index = values->range = values->range_start = 0;
    values->kept_offset = 0;
}

uint64_t values_estimate(struct values *values)
{
    return values->kind == VALUES_LINES ? lines_estimate(values->lines) : values->count;
}
