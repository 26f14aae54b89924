#include "trace/listing.h"

#include <ctype.h>
#include <string.h>

#include "base/csv.h"
#include "base/input.h"
#include "base/mem.h"
#include "base/scan.h"
#include "base/text.h"

enum { FILE_SIZE_MAX = 64 << 20 };

struct header {
    size_t duration_column;
    const char *unit; /* of a bare number, or NULL */
    bool has_one_column;
    bool is_unclear; /* it has two columns, and either may be the duration */
};

struct listing {
    listing_taker *take;
    void *context;
    size_t titles;
    bool has_begun;
    struct header header;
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
static bool is_title(const struct csv *row, struct span line)
{
    if (text_is_dated(line))
        return true;
    if (row->separator == ' ' && row->count > 2)
        return isalpha((unsigned char)row->cells[0].data[0]);
    for (size_t i = 0; i < row->count; i++)
        if (has_digit(row->cells[i]) && !names_durations(row->cells[i]))
            return false;
    return true;
}

static const char *unit_in(struct span heading)
{
    static const char *const units[] = {"ns", "us", "ms", NULL};
    return word_in(heading, units);
}

/* A single heading is one word, or ends with its unit, as "Delay in ms". Other words are a title.
 */
static struct header header_of(const struct csv *row, struct span line)
{
    size_t width = csv_width(row);
    struct span first = csv_cell(row, 0);
    struct span second = csv_cell(row, 1);
    const char *unit = unit_in(csv_cell(row, width - 1));
    if ((width == 1 || (row->separator == ' ' && unit && !names_weights(line))) &&
        (unit || names_durations(line)))
        return (struct header){.unit = unit, .has_one_column = true};
    if (width > 2)
        return (struct header){0};
    bool is_straight = names_durations(first) || names_weights(second);
    bool is_reversed = second.size && (names_durations(second) || names_weights(first));
    struct header header = {.duration_column = is_reversed && !is_straight};
    if (row->separator == ' ') /* "Task duration" may be one heading */
        header.is_unclear = header.duration_column && !names_weights(first);
    else
        header.is_unclear = second.size && is_straight == is_reversed;
    header.unit = unit_in(csv_cell(row, header.duration_column));
    return header;
}

/* Whether a comma has a digit on either side, as in 1,5 but not in 1ms,5. */
static bool has_inner_comma(struct span line)
{
    size_t at = span_find(line, ',');
    return at && at + 1 < line.size && isdigit((unsigned char)line.data[at - 1]) &&
           isdigit((unsigned char)line.data[at + 1]) && span_find(line, '.') == line.size;
}

/* A comma is the decimal mark if something else parts the cells, if it is in quotes, or if the
 * header has one column. */
static void split(struct listing *listing, struct span line)
{
    struct csv *row = &listing->row;
    bool is_decimal = listing->header.has_one_column && has_inner_comma(line);
    for (const char *separator = is_decimal ? ";\t|=" : ";\t|,="; *separator; separator++) {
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
    if (listing->header.unit && column == listing->header.duration_column && cell.size &&
        isdigit((unsigned char)cell.data[cell.size - 1]))
        buf_add_text(number, listing->header.unit);
    return true;
}

static bool take_entry(struct listing *listing, struct error *error)
{
    if (listing->header.is_unclear && csv_width(&listing->row) == 1)
        listing->header = (struct header){0}; /* it was a title */
    if (listing->header.is_unclear)
        return error_input(error, "the header does not say which column is the duration; call "
                                  "them duration and weight, or put a # before it");
    if (csv_width(&listing->row) > 2)
        return error_input(error, "a line has a duration and a weight, and no more");
    size_t column = listing->header.duration_column;
    return take_number(listing, 0, error) && take_number(listing, 1, error) &&
           listing->take(listing->context, buf_span(&listing->numbers[column]),
                         buf_span(&listing->numbers[!column]), error);
}

static bool parse_line(struct listing *listing, struct span line, struct error *error)
{
    line = scan_trim(line);
    if (!line.size || line.data[0] == '#' ||
        (!listing->has_begun && (text_is_prompt(line) || text_is_underline(line))))
        return true;
    split(listing, line);
    if (!csv_width(&listing->row))
        return true;
    if (!listing->has_begun && is_title(&listing->row, line) &&
        listing->titles++ < TEXT_TITLES_MAX) {
        listing->header = header_of(&listing->row, line); /* only the last title is the header */
        return true;
    }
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
