#include "falcon/submit/input/values.h"

#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "base/number.h"

enum { LENGTH_SIZE = 4 };

struct values values_of_words(char *const *words, size_t count)
{
    return (struct values){.kind = VALUES_WORDS,
                           .name = mem_strdup("the list after :::"),
                           .count = count,
                           .words = words};
}

static bool parse_range(char *text, struct values *values, struct error *error)
{
    char *step = text;
    char *last = strsep(&step, ":");
    const char *first = strsep(&last, "-");
    uint64_t end = 0;
    if (!number_parse(first, 0, INT64_MAX, &values->first, error) ||
        !number_parse(last ? last : first, values->first, INT64_MAX, &end, error) ||
        !number_parse(step ? step : "1", 1, INT64_MAX, &values->step, error))
        return false;
    values->count = (end - values->first) / values->step + 1;
    values->width = first[0] == '0' ? (int)strlen(first) : 0;
    return true;
}

bool values_of_range(struct values *values, const char *range, struct error *error)
{
    *values = (struct values){.kind = VALUES_RANGE, .name = mem_printf("--array %s", range)};
    AUTO_FREE char *text = mem_strdup(range);
    return parse_range(text, values, error) ||
           error_input(error,
                       "%s: expected FIRST-LAST[:STEP] in rising order, such as 1-100 or 0-90:10",
                       values->name);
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

void values_free(struct values *values)
{
    lines_close(values->lines);
    spool_destroy(values->kept);
    free(values->name);
}

static bool keep(struct spool *kept, struct span line, struct error *error)
{
    char length[LENGTH_SIZE];
    bytes_put(length, sizeof length, line.size);
    return spool_append(kept, (struct span){length, sizeof length}, error) &&
           spool_append(kept, line, error);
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
    return !values->kept || keep(values->kept, line, error) ? INPUT_ITEM : INPUT_ERROR;
}

static bool next_kept_line(struct values *values, struct buf *value, struct error *error)
{
    if (!spool_read(values->kept, values->kept_offset, LENGTH_SIZE, value, error))
        return false;
    size_t size = bytes_get(value->data, LENGTH_SIZE);
    values->kept_offset += LENGTH_SIZE + size;
    return spool_read(values->kept, values->kept_offset - size, size, value, error);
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
        buf_printf(value, "%0*" PRIu64, values->width, values->first + index * values->step);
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
    values->index = 0;
    values->kept_offset = 0;
}

uint64_t values_estimate(struct values *values)
{
    return values->kind == VALUES_LINES ? lines_estimate(values->lines) : values->count;
}
