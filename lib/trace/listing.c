#include "trace/listing.h"

#include <ctype.h>
#include <string.h>

#include "base/csv.h"
#include "base/input.h"
#include "base/mem.h"
#include "base/scan.h"
#include "base/text.h"

enum { FILE_SIZE_MAX = 64 << 20 };

struct listing {
    listing_taker *take;
    void *context;
    size_t titles;
    bool has_begun;
    size_t duration_column;
    const char *unit; /* of a bare number, if a header names one */
    struct csv row;
    struct buf numbers[2];
};

/* The first of `names` that is a run of letters in `heading`, in any case; or NULL. */
static const char *word_in(struct span heading, const char *const *names)
{
    for (size_t size = 0; heading.size; heading = span_skip(heading, size + 1)) {
        for (size = 0; size < heading.size && isalpha((unsigned char)heading.data[size]);)
            size++;
        for (const char *const *name = names; *name; name++)
            if (csv_is_called((struct span){heading.data, size}, *name))
                return *name;
    }
    return NULL;
}

static bool names_durations(struct span heading)
{
    static const char *const names[] = {"duration", "latency", "delay", "time", "runtime", NULL};
    return word_in(heading, names);
}

static bool names_weights(struct span heading)
{
    static const char *const names[] = {"weight", "count", "frequency", "tasks", NULL};
    return word_in(heading, names);
}

static bool has_digit(struct span text)
{
    for (size_t i = 0; i < text.size; i++)
        if (isdigit((unsigned char)text.data[i]))
            return true;
    return false;
}

/* An entry that was mistyped still has a digit, in a cell that is no column's name. */
static bool is_title(const struct csv *row)
{
    if (row->separator == ' ' && row->count > 2)
        return isalpha((unsigned char)row->cells[0].data[0]);
    for (size_t i = 0; i < row->count; i++)
        if (has_digit(row->cells[i]) && !names_durations(row->cells[i]))
            return false;
    return true;
}

/* Only the line just above the entries can be their header. */
static bool read_title(struct listing *listing, struct error *error)
{
    static const char *const units[] = {"ns", "us", "ms", NULL};
    const struct csv *row = &listing->row;
    struct span first = csv_cell(row, 0);
    struct span second = csv_cell(row, 1);
    listing->duration_column = 0;
    listing->unit = NULL;
    if (csv_width(row) > 2)
        return true;
    bool is_straight = names_durations(first) || names_weights(second);
    bool is_reversed = second.size && (names_durations(second) || names_weights(first));
    if (second.size && is_straight == is_reversed && row->separator != ' ')
        return error_input(error, "the header does not say which column is the duration; call "
                                  "them duration and weight, or put a # before it");
    listing->duration_column = is_reversed && !is_straight;
    listing->unit = word_in(csv_cell(row, listing->duration_column), units);
    return true;
}

/* A comma is the decimal mark if something else parts the cells, or if it is in quotes. */
static void split(struct csv *row, struct span line)
{
    for (const char *separator = ";\t,="; *separator; separator++) {
        row->separator = *separator;
        csv_split(row, line);
        if (row->count > 1)
            return;
    }
    row->separator = ' ';
    csv_split_words(row, line);
}

/* Leaves the cell in `numbers`, with a point for its comma. */
static bool take_number(struct listing *listing, size_t column, struct error *error)
{
    struct span cell = csv_cell(&listing->row, column);
    struct buf *number = &listing->numbers[column];
    if (listing->row.separator != ';' && text_may_group_digits(cell, ','))
        return error_input(error, "the comma in '%.*s' may be for decimals or for thousands",
                           SPAN_BRIEF(cell));
    number->size = 0;
    buf_add(number, cell);
    if (span_find(cell, ',') < cell.size)
        number->data[span_find(cell, ',')] = '.';
    if (listing->unit && column == listing->duration_column && cell.size &&
        isdigit((unsigned char)cell.data[cell.size - 1]))
        buf_add_text(number, listing->unit);
    return true;
}

static bool take_entry(struct listing *listing, struct error *error)
{
    size_t column = listing->duration_column;
    if (csv_width(&listing->row) > 2)
        return error_input(error, "a line has a duration and a weight, and no more");
    return take_number(listing, 0, error) && take_number(listing, 1, error) &&
           listing->take(listing->context, buf_span(&listing->numbers[column]),
                         buf_span(&listing->numbers[!column]), error);
}

static bool parse_line(struct listing *listing, struct span line, struct error *error)
{
    line = scan_trim(line);
    if (!line.size || line.data[0] == '#' || (!listing->has_begun && text_is_prompt(line)))
        return true;
    split(&listing->row, line);
    if (!csv_width(&listing->row))
        return true;
    if (!listing->has_begun && is_title(&listing->row) && listing->titles++ < TEXT_TITLES_MAX)
        return read_title(listing, error);
    listing->has_begun = true;
    return take_entry(listing, error);
}

bool listing_read(const char *path, listing_taker *take, void *context, struct error *error)
{
    struct buf text = {0};
    struct listing listing = {.take = take, .context = context};
    bool valid = input_read_text(path, FILE_SIZE_MAX, &text, error);
    size_t number = 1;
    for (struct span rest = buf_span(&text), line; valid && span_split(&rest, '\n', &line);
         number++)
        valid = parse_line(&listing, line, error) ||
                error_context(error, "%s:%zu", input_name_of(path), number);
    for (size_t i = 0; i < ARRAY_LENGTH(listing.numbers); i++)
        buf_free(&listing.numbers[i]);
    csv_free(&listing.row);
    buf_free(&text);
    return valid;
}
