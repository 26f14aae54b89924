#include "trace/listing.h"

#include <ctype.h>
#include <string.h>

#include "base/csv.h"
#include "base/input.h"
#include "base/mem.h"
#include "base/scan.h"
#include "base/text.h"

enum { FILE_SIZE_MAX = 64 << 20 };

/* What the comma in 1,5 does. */
enum comma { COMMA_PARTS_CELLS, COMMA_IS_DECIMAL, COMMA_IN_DOUBT };

struct listing {
    listing_taker *take;
    void *context;
    size_t titles;
    bool has_begun;
    struct span heading; /* the last title, which may be a header */
    bool is_underlined;
    size_t duration_column;
    const char *unit; /* of a bare number, if the header names one */
    enum comma comma;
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

/* As a title may, though it names no column. */
static bool speaks_of_time(struct span heading)
{
    static const char *const words[] = {"durations", "latencies", "delays", "times",
                                        "runtimes",  "seconds",   NULL};
    return names_durations(heading) || word_in(heading, words);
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

static bool is_digits(struct span text)
{
    uint32_t number = 0;
    return scan_number(&text, UINT32_MAX, &number) && !text.size;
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

/* A comma is the decimal mark if something else parts the cells, or if it is in quotes. */
static void split(struct csv *row, struct span line, enum comma comma)
{
    for (const char *separator = comma == COMMA_IS_DECIMAL ? ";\t|=" : ";\t|,="; *separator;
         separator++) {
        row->separator = *separator;
        csv_split(row, line);
        if (row->count > 1)
            return;
    }
    row->separator = ' ';
    csv_split_words(row, line);
}

static const char *const units[] = {"ns", "us", "ms", "s", NULL};

/* Among words, a unit is one of its own, as in "Delay (ms)" but not in "Delays of east-us". */
static const char *unit_of_words(const struct csv *words)
{
    struct span last = csv_cell(words, words->count - 1);
    if (words->count == 1)
        return word_in(last, units);
    if (last.size > 2 && (last.data[0] == '(' || last.data[0] == '['))
        last = (struct span){last.data + 1, last.size - 2};
    for (const char *const *unit = units; *unit; unit++)
        if (span_is(last, *unit))
            return *unit;
    return NULL;
}

static void read_one_heading(struct listing *listing)
{
    struct csv *words = &listing->row;
    struct span heading = listing->heading;
    while (heading.size && words->separator != ' ' &&
           heading.data[heading.size - 1] == words->separator)
        heading.size--; /* a spreadsheet's empty cells */
    csv_split_words(words, text_unquote(heading));
    listing->unit = words->count ? unit_of_words(words) : NULL;
    if (names_weights(listing->heading) || (!listing->unit && !speaks_of_time(listing->heading)))
        return;
    listing->comma = listing->unit && words->count <= 2 ? COMMA_IS_DECIMAL : COMMA_IN_DOUBT;
}

static bool read_two_headings(struct listing *listing, struct error *error)
{
    const struct csv *row = &listing->row;
    bool is_straight = names_durations(row->cells[0]) || names_weights(row->cells[1]);
    bool is_reversed = names_durations(row->cells[1]) || names_weights(row->cells[0]);
    if (is_straight == is_reversed && row->separator != ' ' &&
        (is_straight || !listing->is_underlined))
        return error_input(error, "the header does not say which column is the duration; call "
                                  "them duration and weight, or put a # before it");
    listing->duration_column = is_reversed && !is_straight;
    listing->unit = word_in(row->cells[listing->duration_column], units);
    return true;
}

/* Whether two words head one column or two depends on the first entry, which `row` holds. */
static bool read_header(struct listing *listing, struct error *error)
{
    struct csv *row = &listing->row;
    bool has_weight = csv_width(row) > 1;
    bool has_blanks = has_weight && row->separator == ' ';
    split(row, listing->heading, COMMA_PARTS_CELLS);
    bool is_pair = csv_width(row) == 2;
    if (is_pair &&
        (names_weights(listing->heading) || (row->separator == ' ' ? has_blanks : has_weight)))
        return read_two_headings(listing, error);
    if (is_pair && row->separator != ' ')
        listing->unit = word_in(row->cells[0], units);
    else
        read_one_heading(listing);
    return true;
}

/* An entry such as 1ms,5 or 0.5,5 settles it. */
static bool check_comma(struct listing *listing, struct error *error)
{
    const struct csv *row = &listing->row;
    if (listing->comma != COMMA_IN_DOUBT || csv_width(row) < 2)
        return true;
    listing->comma = COMMA_PARTS_CELLS;
    return row->separator != ',' || row->unquoted.size || !is_digits(row->cells[0]) ||
           !is_digits(row->cells[1]) ||
           error_input(error, "the comma may be a decimal mark, or come before a weight; put "
                              "duration_s or duration,weight on the line above the first entry");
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
    if (csv_width(&listing->row) > 2)
        return error_input(error, "a line has a duration and a weight, and no more");
    size_t column = listing->duration_column;
    return check_comma(listing, error) && take_number(listing, 0, error) &&
           take_number(listing, 1, error) &&
           listing->take(listing->context, buf_span(&listing->numbers[column]),
                         buf_span(&listing->numbers[!column]), error);
}

static bool parse_line(struct listing *listing, struct span line, struct error *error)
{
    line = scan_trim(line);
    if (!line.size || line.data[0] == '#' || (!listing->has_begun && text_is_prompt(line)))
        return true;
    if (!listing->has_begun && text_is_underline(line)) {
        listing->is_underlined = true;
        return true;
    }
    split(&listing->row, line, listing->comma);
    if (!csv_width(&listing->row))
        return true;
    if (listing->has_begun)
        return take_entry(listing, error);
    if (is_title(&listing->row, line) && listing->titles++ < TEXT_TITLES_MAX) {
        listing->heading = line;
        listing->is_underlined = false;
        return true;
    }
    listing->has_begun = true;
    return (!listing->heading.size || read_header(listing, error)) &&
           parse_line(listing, line, error);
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
