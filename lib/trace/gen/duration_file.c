#include "trace/gen/duration_file.h"

#include <ctype.h>
#include <string.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/table.h"

enum { FILE_SIZE_MAX = 64 << 20, ROWS_MAX = 10000000 };

/* The first name of each is the suffix that a duration takes. `min` is absent, since it may mean
 * the minimum, and `m` and `d` count only after a number. */
static const struct table_column units[] = {
    {.names = "ns nsec nsecs nanos nanoseconds"},
    {.names = "us \u00b5s \u03bcs usec usecs micros microseconds"},
    {.names = "ms msec msecs millis milliseconds"},
    {.names = "s sec secs seconds"},
    {.names = "m mins minutes"},
    {.names = "h hr hrs hours"},
    {.names = "d days"},
    {0},
};

static const struct table_column durations[] = {{.names = "duration delay latency runtime"}, {0}};

static const struct table_column weights[] = {
    {.names = "weight weights count counts freq frequency n probability share percent tasks jobs "
              "requests "
              "samples"},
    {0},
};

/* These start with #, but are missing values and no comments. */
static const char *const spreadsheet_errors[] = {"#N/A", "#VALUE!", "#DIV/0!", "#NUM!", "#REF!"};

/* What the comma does in an entry such as 1,5. */
enum comma { COMMA_UNKNOWN, COMMA_SEPARATES, COMMA_IS_DECIMAL };

/* The last line of text above the entries, read as a header. */
struct header {
    uint64_t line;
    struct span unit; /* or empty */
    size_t duration_column, weight_column, width;
    enum comma comma;
    bool is_long_name;   /* it has several words, which may as well name two columns */
    char pair_separator; /* set if it has two cells, and neither is named as a weight */
};

struct parser {
    struct source source;
    struct table table;
    struct header header;
    bool has_text_above, has_entries;
    struct buf duration;
};

/* Returns `cell` without the letters, spaces or percent sign at its end. */
static struct span without_suffix(struct span cell)
{
    while (cell.size && (isalpha((unsigned char)cell.data[cell.size - 1]) ||
                         cell.data[cell.size - 1] == ' ' || cell.data[cell.size - 1] == '%'))
        cell.size--;
    return cell;
}

static bool is_value(struct span cell)
{
    return table_is_number(without_suffix(cell));
}

/* Returns the suffix of a column's name, which is ms for delay_ms, Delay (ms), Delay [ms] and ms. A
 * space stands for the underscore only after a known name, as in Delay ms. */
static struct span suffix_of(struct span name)
{
    bool is_bracketed = name.size && strchr(")]", name.data[name.size - 1]);
    size_t space = span_find(name, ' ');
    if (!is_bracketed && space < name.size)
        return table_find_column(durations, (struct span){name.data, space}) == CSV_ABSENT
                   ? span_of("")
                   : span_skip(name, space + 1);
    name.size -= is_bracketed;
    size_t at = span_find_last(name, !is_bracketed ? '_' : name.data[name.size] == ')' ? '(' : '[');
    return at < name.size ? span_skip(name, at + 1) : name;
}

/* Returns the unit that a column's name ends with, or empty text. US may be the country. */
static struct span unit_of(struct span name)
{
    struct span suffix = suffix_of(name);
    size_t unit = table_find_column(units, suffix);
    if (unit == CSV_ABSENT || (suffix.size == 1 && strchr("mMdD", suffix.data[0])) ||
        (span_is(suffix, "US") && span_search(name, "_US") == name.size))
        return span_of("");
    return (struct span){units[unit].names, strcspn(units[unit].names, " ")};
}

static bool names_weights(struct span name)
{
    return table_find_column(weights, suffix_of(name)) != CSV_ABSENT;
}

static bool ends_with_unit(struct span cell)
{
    struct span number = without_suffix(cell);
    return number.size && isdigit((unsigned char)number.data[number.size - 1]) &&
           table_find_column(units, scan_trim(span_skip(cell, number.size))) != CSV_ABSENT;
}

/* Finds the weights, and beside them the only other column or else the only one with a unit. */
static bool find_columns(const struct csv *row, struct header *header)
{
    size_t width = csv_width(row), weight_count = 0, duration_count = 0;
    for (size_t i = 0; i < width; i++) {
        if (names_weights(row->cells[i])) {
            header->weight_column = i;
            weight_count++;
        } else if (width == 2 || unit_of(row->cells[i]).size) {
            header->duration_column = i;
            duration_count++;
        }
    }
    return weight_count == 1 && duration_count == 1;
}

static struct header read_header(const struct csv *row, struct span line)
{
    size_t width = csv_width(row);
    bool has_blanks = row->separator == CSV_BLANKS;
    struct header header = {.weight_column = 1, .width = 2}, named = {.width = width};
    if (width == 1 || has_blanks)
        header.unit = unit_of(width == 1 ? row->cells[0] : line);
    if (header.unit.size) {
        header.is_long_name = width > 2;
        header.comma = width > 2 ? COMMA_UNKNOWN : COMMA_IS_DECIMAL;
    } else if ((!has_blanks || width == 2) && find_columns(row, &named)) {
        header = named;
        header.unit = unit_of(row->cells[header.duration_column]);
        header.comma = row->separator == ',' ? COMMA_SEPARATES : COMMA_UNKNOWN;
    } else if (width == 2 &&
               (has_blanks ? is_value(row->cells[1]) : span_search(line, ", ") == line.size)) {
        header.pair_separator = row->separator;
    }
    return header;
}

/* An entry starts with a value. A mistyped one, such as l00ms, must not pass for a title either. */
static bool is_entry(const struct csv *row)
{
    const struct span *cells = row->cells;
    if (row->separator == CSV_BLANKS && row->count > 2)
        return is_value(cells[0]) && is_value(cells[1]);
    return is_value(cells[0]) || ends_with_unit(cells[0]);
}

/* Returns whether the line was taken as a title, a header, or the rule under one. */
static bool take_text(struct parser *parser)
{
    struct span line = scan_trim(parser->source.text);
    if (is_entry(&parser->table.row))
        return false;
    if (span_starts_with(line, "---") || span_starts_with(line, "==="))
        return !parser->has_entries;
    struct header header = read_header(&parser->table.row, line);
    /* Below a header, only prose can be a title. One word, such as NaN, is a missing value. */
    bool is_prose = parser->table.row.separator == CSV_BLANKS ? parser->table.row.count > 1
                                                              : span_search(line, ", ") < line.size;
    if (!header.unit.size && (parser->has_entries || (parser->header.unit.size && !is_prose)))
        return false;
    parser->header = header;
    parser->header.line = parser->source.line;
    return parser->has_text_above = true;
}

/* Joins two cells such as 1,5 into one number if their comma is a decimal mark. */
static bool resolve_comma(struct parser *parser)
{
    struct csv *row = &parser->table.row;
    enum comma *comma = &parser->header.comma;
    struct span line = scan_trim(parser->source.text);
    if (row->separator != ',' || csv_width(row) != 2 || *comma == COMMA_SEPARATES)
        return true;
    while (line.data[line.size - 1] == ',')
        line.size--;
    if (!is_value(line)) {
        *comma = *comma ?: COMMA_SEPARATES;
    } else if (*comma == COMMA_IS_DECIMAL || ends_with_unit(line)) {
        row->cells[0] = line;
        row->count = 1;
    } else {
        return source_fail(&parser->source,
                           "the comma may be a decimal mark, or come before a weight; put "
                           "duration_s or duration_s,weight on the line above the first entry");
    }
    return true;
}

static bool normalize(struct parser *parser, struct span *number, enum table_quantity quantity)
{
    const char *doubt = table_normalize_number(&parser->table, number, quantity);
    return !doubt || source_fail(&parser->source, "%s ('%.*s')", doubt, SPAN_BRIEF(*number));
}

/* Puts the cell in `parser->duration`, with a decimal point, a unit and no exponent. */
static bool take_duration(struct parser *parser, struct span cell, bool has_weight)
{
    cell = scan_trim(cell);
    struct span number = without_suffix(cell), unit = scan_trim(span_skip(cell, number.size));
    if (!normalize(parser, &number, TABLE_FRACTIONAL))
        return false;
    double value = 0;
    bool is_number = decimal_parse_real(number, &value);
    if (is_number && !unit.size && parser->has_text_above) {
        unit = parser->header.unit;
        if (!unit.size || (has_weight && parser->header.is_long_name))
            return source_fail(&parser->source,
                               "'%.*s' has no unit, and none is taken from the text above it; head "
                               "the column as in duration_ms or duration_s%s, or write 5ms",
                               SPAN_BRIEF(cell), has_weight ? ",weight" : "");
    }
    parser->duration.size = 0;
    if (is_number && (span_find(number, 'e') < number.size || span_find(number, 'E') < number.size))
        buf_printf(&parser->duration, "%.15f", value);
    else
        buf_add(&parser->duration, number);
    buf_add(&parser->duration, unit);
    return true;
}

static bool take_entry(struct parser *parser, duration_file_taker *take, void *context)
{
    struct source *source = &parser->source;
    const struct csv *row = &parser->table.row;
    const struct header *header = &parser->header;
    if (csv_width(row) > header->width)
        return source_fail(source, "a line has a duration and a weight, and no more, unless a "
                                   "header names both, as in id,duration_ms,weight");
    if (!parser->has_entries && csv_width(row) == 2 &&
        row->separator == parser->header.pair_separator) {
        source->line = parser->header.line;
        return source_fail(source,
                           "this is neither an entry nor a header that says which column "
                           "has the weights; write duration_ms,weight, or # before a title");
    }
    parser->has_entries = true;
    if (!resolve_comma(parser))
        return false;
    /* A title such as "Tasks measured" seems to put the weights first. */
    bool is_title = !header->unit.size && (csv_width(row) == 1 || ends_with_unit(row->cells[0]));
    struct span weight = csv_cell(row, is_title ? 1 : header->weight_column);
    return take_duration(parser, csv_cell(row, is_title ? 0 : header->duration_column),
                         weight.size) &&
           normalize(parser, &weight, row->separator == ';' ? TABLE_WHOLE : TABLE_FRACTIONAL) &&
           (take(context, buf_span(&parser->duration), weight, source->error) ||
            source_error_at(source));
}

static bool matches_any(const struct table *table, void *context)
{
    return true;
}

/* Moves to the next line that has cells, and splits it at its own separator. */
static bool next_row(struct parser *parser)
{
    struct source *source = &parser->source;
    bool more = source_next_filled_line(source);
    for (; more && source_is_comment(source->text); more = source_skip_line(source)) {
        struct span line = scan_trim(source->text);
        for (size_t i = 0; i < ARRAY_LENGTH(spreadsheet_errors); i++)
            if (span_starts_with(line, spreadsheet_errors[i]))
                return source_fail(source, "'%.*s' has no number; remove the line",
                                   SPAN_BRIEF(line));
        parser->has_text_above |= !parser->has_entries;
    }
    if (!more)
        return false;
    source_put_back(source);
    if (!table_find_start(&parser->table, matches_any, NULL))
        return false;
    struct csv *row = &parser->table.row;
    if (row->count == 1 && span_find(row->cells[0], '=') < row->cells[0].size) { /* as in 1ms=9 */
        row->separator = '=';
        csv_split(row, source->text);
    }
    return true;
}

bool duration_file_read(const char *path, duration_file_taker *take, void *context,
                        struct error *error)
{
    struct parser parser = {.source.size_limit = FILE_SIZE_MAX,
                            .table.source = &parser.source,
                            .header = {.weight_column = 1, .width = 2}};
    source_open(&parser.source, path, error);
    for (size_t count = 0; next_row(&parser); count++) {
        if (count == ROWS_MAX)
            source_fail(&parser.source, "there are more rows than the limit of %d", ROWS_MAX);
        else if ((count >= TABLE_PREAMBLE_MAX && !parser.has_entries) || !take_text(&parser))
            take_entry(&parser, take, context);
    }
    buf_free(&parser.duration);
    table_free(&parser.table);
    source_close(&parser.source);
    return !parser.source.failed;
}
