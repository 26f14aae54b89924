#include "trace/gen/duration_file.h"

#include <ctype.h>
#include <string.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/csv.h"
#include "io/lines.h"
#include "io/text.h"
#include "trace/gen/heading.h"

enum { FILE_SIZE_MAX = 64 << 20 };

/* What the comma in 1,5 does. */
enum comma { COMMA_PARTS_CELLS, COMMA_IS_DECIMAL, COMMA_IN_DOUBT };

struct listing {
    duration_file_taker *take;
    void *context;
    size_t titles;
    bool has_begun;
    struct span heading; /* the last title, which may be a header */
    bool is_underlined;
    size_t duration_column;
    const char *unit;         /* of a bare number, if a title or the header names one */
    struct buf doubtful_unit; /* what one of them has in its place */
    enum comma comma;
    bool has_decimal_comma;
    struct buf grouped; /* the first number such as 1.500 */
    struct csv row;
    struct buf numbers[2];
};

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

/* What programs write for want of a number, which is neither a title nor a comment. */
static bool is_missing_value(struct span line)
{
    static const char *const marks[] = {"nan",  "inf",     "na",      "n/a",   "null",
                                        "#n/a", "#value!", "#div/0!", "#num!", "#ref!"};
    size_t size = 0;
    while (size < line.size && !strchr(",;\t|", line.data[size]))
        size++;
    for (size_t i = 0; i < ARRAY_LENGTH(marks); i++)
        if (csv_is_called((struct span){line.data, size}, span_of(marks[i])))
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
        if (has_digit(row->cells[i]) && !heading_names_durations(row->cells[i]))
            return false;
    return true;
}

/* A comma is the decimal mark if something else parts the cells, or if it is in quotes. */
static void split(struct csv *row, struct span line, enum comma comma)
{
    while (comma == COMMA_IS_DECIMAL && line.size && line.data[line.size - 1] == ',')
        line.size--; /* an empty cell */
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

static void note_unit(struct listing *listing, struct span heading)
{
    listing->unit = heading_unit(heading) ?: listing->unit;
    if (!listing->doubtful_unit.size)
        buf_add(&listing->doubtful_unit, heading_doubtful_unit(heading));
}

static void read_one_heading(struct listing *listing)
{
    struct csv *words = &listing->row;
    struct span heading = listing->heading;
    while (heading.size && words->separator != ' ' &&
           heading.data[heading.size - 1] == words->separator)
        heading.size--; /* a spreadsheet's empty cells */
    heading = text_unquote(heading);
    csv_split_words(words, heading);
    note_unit(listing, heading);
    if (heading_unit(heading) && words->count <= 2)
        listing->comma = COMMA_IS_DECIMAL;
    else if (listing->unit || heading_speaks_of_time(heading))
        listing->comma = COMMA_IN_DOUBT;
}

static bool read_two_headings(struct listing *listing, struct error *error)
{
    const struct span *cells = listing->row.cells;
    bool is_straight = heading_names_durations(cells[0]) || heading_names_weights(cells[1]);
    bool is_reversed = heading_names_durations(cells[1]) || heading_names_weights(cells[0]);
    if (!is_straight && !is_reversed && (listing->row.separator == ' ' || listing->is_underlined)) {
        note_unit(listing, listing->heading); /* it is a title */
        return true;
    }
    if (is_straight == is_reversed)
        return error_input(error, "the header does not say which column is the duration; call "
                                  "them duration and weight, or put a # before it");
    if (!heading_names_weights(cells[is_straight]))
        return error_input(error,
                           "the column '%.*s' may not hold weights; call it weight or remove it, "
                           "or put a # before the header",
                           SPAN_BRIEF(cells[is_straight]));
    listing->duration_column = is_reversed;
    note_unit(listing, cells[is_reversed]);
    return true;
}

/* As in "Delay, ms" and "Tasks (ms)", but not in count,ms. */
static bool is_name_and_unit(const struct span pair[2])
{
    return heading_is_unit(pair[1]) &&
           (heading_speaks_of_time(pair[0]) || strchr("([", pair[1].data[0]));
}

/* Whether two words head one column or two depends on the first entry, which `row` holds. */
static bool read_header(struct listing *listing, struct error *error)
{
    struct csv *row = &listing->row;
    bool has_weight = csv_width(row) > 1;
    bool has_blanks = has_weight && row->separator == ' ';
    split(row, listing->heading, COMMA_PARTS_CELLS);
    bool is_pair = csv_width(row) == 2;
    if (is_pair && is_name_and_unit(row->cells)) {
        note_unit(listing, row->cells[1]);
        listing->comma = COMMA_IS_DECIMAL;
    } else if (is_pair && (heading_names_weights(listing->heading) ||
                           (row->separator == ' ' ? has_blanks : has_weight))) {
        return read_two_headings(listing, error);
    } else {
        if (is_pair && row->separator != ' ')
            note_unit(listing, row->cells[0]);
        read_one_heading(listing);
    }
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

/* Where the comma is the decimal mark, as semicolons suggest, a point may be for thousands. */
static bool check_marks(struct listing *listing, struct span cell, bool is_weight,
                        struct error *error)
{
    bool has_semicolons = listing->row.separator == ';';
    if (!has_semicolons && text_may_group_digits(cell, ','))
        return error_input(error, "the comma in '%.*s' may be for decimals or for thousands",
                           SPAN_BRIEF(cell));
    listing->has_decimal_comma |= span_find(cell, ',') < cell.size;
    bool may_be_grouped = text_may_group_digits(cell, '.');
    if (may_be_grouped && !listing->grouped.size)
        buf_add(&listing->grouped, cell);
    if (!(listing->grouped.size && listing->has_decimal_comma) &&
        !(may_be_grouped && is_weight && has_semicolons))
        return true;
    return error_input(error, "the point in '%.*s' may be for decimals or for thousands",
                       SPAN_BRIEF(may_be_grouped ? cell : buf_span(&listing->grouped)));
}

/* Gives a bare number its unit, and spells out an exponent, which a duration cannot have. */
static bool complete_duration(struct listing *listing, struct buf *number, struct error *error)
{
    struct span text = buf_span(number);
    double value = 0;
    if ((span_find(text, 'e') < text.size || span_find(text, 'E') < text.size) &&
        decimal_parse_real(text, &value)) {
        number->size = 0;
        buf_printf(number, "%.15f", value);
    }
    if (listing->unit)
        buf_add_text(number, listing->unit);
    return listing->unit || !listing->doubtful_unit.size ||
           error_input(error,
                       "it is not clear whether '%s' above is a unit; head the column as in "
                       "duration_ms or duration_minutes",
                       buf_text(&listing->doubtful_unit));
}

/* Leaves the cell in `numbers`, with a point for its comma. */
static bool take_number(struct listing *listing, size_t column, struct error *error)
{
    struct span cell = csv_cell(&listing->row, column);
    struct buf *number = &listing->numbers[column];
    bool is_weight = column != listing->duration_column;
    if (!check_marks(listing, cell, is_weight, error))
        return false;
    number->size = 0;
    buf_add(number, cell);
    if (span_find(cell, ',') < cell.size)
        number->data[span_find(cell, ',')] = '.';
    if (is_weight || !cell.size || !isdigit((unsigned char)cell.data[cell.size - 1]))
        return true;
    return complete_duration(listing, number, error);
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
    if (is_missing_value(line))
        return error_input(error, "'%.*s' has no number; remove the line", SPAN_BRIEF(line));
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
        note_unit(listing, listing->heading);
        listing->heading = line;
        listing->is_underlined = false;
        return true;
    }
    listing->has_begun = true;
    return (!listing->heading.size || read_header(listing, error)) &&
           parse_line(listing, line, error);
}

bool duration_file_read(const char *path, duration_file_taker *take, void *context,
                        struct error *error)
{
    struct buf text = {0};
    struct listing listing = {.take = take, .context = context, .heading = span_of("")};
    bool valid = lines_read_text(path, FILE_SIZE_MAX, &text, error);
    size_t number = 1;
    for (struct span rest = buf_span(&text), line; valid && span_split(&rest, '\n', &line);
         number++)
        valid = parse_line(&listing, line, error) ||
                error_context(error, "%s:%zu", input_name_of(path), number);
    for (size_t i = 0; i < ARRAY_LENGTH(listing.numbers); i++)
        buf_free(&listing.numbers[i]);
    buf_free(&listing.doubtful_unit);
    buf_free(&listing.grouped);
    csv_free(&listing.row);
    buf_free(&text);
    return valid;
}
