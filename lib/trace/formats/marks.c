#include "trace/formats/marks.h"

#include <inttypes.h>

#include "base/mem.h"
#include "io/text.h"
#include "trace/formats/reader.h"

void marks_free(struct marks *marks)
{
    for (size_t i = 0; i < ARRAY_LENGTH(marks->numbers); i++)
        buf_free(&marks->numbers[i]);
}

static struct span with_point(struct span text, struct buf *room)
{
    size_t comma = span_find(text, ',');
    if (comma == text.size)
        return text;
    room->size = 0;
    buf_add(room, text);
    room->data[comma] = '.';
    return buf_span(room);
}

bool marks_is_number(struct span text)
{
    struct buf room = {0};
    bool is_number = reader_is_number(with_point(text, &room));
    buf_free(&room);
    return is_number;
}

/* Learns from a number that has `mark`. Where semicolons separate cells, it is because the comma is
 * the decimal mark. */
static bool learn(struct reader *reader, struct span number, char mark)
{
    struct marks *marks = &reader->marks;
    if (!text_may_group_digits(number, mark) || (mark == ',' && reader->csv.separator == ';'))
        marks->decimal = mark;
    else if (mark == '.')
        marks->guessed_line = marks->guessed_line ?: reader->line;
    else
        return reader_skip_value(reader, "a comma may be for decimals or for thousands", number);
    return marks->decimal != ',' || !marks->guessed_line ||
           reader_fail(reader,
                       "'%.*s' has a decimal comma, so the point on line %" PRIu64
                       " may be for thousands; write all numbers alike",
                       SPAN_BRIEF(number), marks->guessed_line);
}

static bool check_mark(struct reader *reader, struct span cell)
{
    char mark = span_find(cell, ',') < cell.size ? (char)',' : (char)'.';
    if (mark == reader->marks.decimal || span_find(cell, mark) == cell.size)
        return true;
    if (!reader->marks.decimal)
        return !marks_is_number(cell) || learn(reader, cell, mark);
    return !text_may_group_digits(cell, mark) ||
           reader_skip_value(reader,
                             mark == '.' ? "a number has a point, where others have a comma"
                                         : "a number has a comma, where others have a point",
                             cell);
}

bool marks_mend(struct reader *reader, const size_t *columns, size_t count)
{
    struct csv *csv = &reader->csv;
    if (csv->separator == ',' && !csv->unquoted.size && reader->marks.decimal == '.')
        return true;
    for (size_t i = 0; i < count; i++) {
        if (columns[i] >= csv->count)
            continue;
        struct span *cell = &csv->cells[columns[i]];
        if (!check_mark(reader, *cell))
            return false;
        *cell = with_point(*cell, &reader->marks.numbers[i]);
    }
    return true;
}

bool marks_check_whole(struct reader *reader, size_t column)
{
    struct span cell = csv_cell(&reader->csv, column);
    return reader->marks.decimal == '.' || !text_may_group_digits(cell, '.') ||
           reader_skip_value(reader, "a point may be for decimals or for thousands", cell);
}
