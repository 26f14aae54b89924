#include "trace/gen/duration_file.h"

#include <ctype.h>
#include <string.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/table.h"

enum { FILE_SIZE_MAX = 64 << 20, ROWS_MAX = 10000000 };

/* The words that a column's name may end in. A unit's first word is its suffix in a duration. `min`
 * is absent, since it may mean the minimum. */
enum { WEIGHT, PLAIN_DURATION, FIRST_UNIT };
static const struct table_column words[] = {
    {.names = "weight weights count counts freq frequency n probability share percent tasks jobs "
              "requests samples"},
    {.names = "duration delay latency runtime"},
    {.names = "ns nsec nsecs nanos nanoseconds"},
    {.names = "us \u00b5s \u03bcs usec usecs micros microseconds"},
    {.names = "ms msec msecs millis milliseconds"},
    {.names = "s sec secs seconds"},
    {.names = "m mins minutes"},
    {.names = "h hr hrs hours"},
    {.names = "d days"},
    {0},
};

struct parser {
    struct table table;
    bool has_text_above, has_header;
    uint64_t doubtful_line; /* above the start; it may be a mistyped entry or header */

    size_t duration, weight, width; /* the two columns, and the most cells that an entry has */
    const char *unit;               /* of a bare number, up to a space; or NULL */
    enum { COMMA_UNKNOWN, COMMA_SEPARATES, COMMA_IS_DECIMAL } comma; /* in an entry such as 1,5 */
};

/* Returns `cell` without the letters, spaces or percent sign at its end. */
static struct span number_of(struct span cell)
{
    while (cell.size && (isalpha((unsigned char)cell.data[cell.size - 1]) ||
                         strchr(" %", cell.data[cell.size - 1])))
        cell.size--;
    return cell;
}

static bool is_value(struct span cell)
{
    return table_is_number(number_of(cell));
}

/* Returns the row of `words` that a column's name ends in, as delay_ms, Delay ms and Delay (ms) end
 * in ms; or CSV_ABSENT. Prose names no column, and m, d and US need not be units. */
static size_t classify(struct span name)
{
    struct span last = name, first = name;
    bool is_bracketed = name.size && strchr(")]", name.data[name.size - 1]);
    for (size_t i = 0; i < name.size; i++)
        if (strchr(is_bracketed ? "([" : "_ ", name.data[i]) && i + is_bracketed < name.size)
            last = (struct span){name.data + i + 1, name.size - i - 1 - is_bracketed};
    first.size = span_find(name, ' ');
    bool is_prose = !is_bracketed && first.size < name.size &&
                    (first.size + 1 + last.size < name.size ||
                     table_find_column(words, first) != PLAIN_DURATION);
    size_t word = table_find_column(words, last);
    if (is_prose || (last.size == 1 && strchr("mMdD", last.data[0])) ||
        (span_is(last, "US") && span_search(name, "_US") == name.size) ||
        (word == PLAIN_DURATION && last.size < name.size))
        return CSV_ABSENT;
    return word;
}

static bool has_separator(struct span line)
{
    for (const char *at = ",;|\t"; *at; at++)
        if (span_find(line, *at) < line.size)
            return true;
    return false;
}

/* Takes the current row as the header if it names a column of durations, alone or with weights. */
static bool take_header(struct parser *parser)
{
    const struct csv *row = &parser->table.row;
    struct span line = scan_trim(parser->table.source->text);
    /* A line such as id,delay_ms is no single name, though it has no blanks. */
    if (row->separator == CSV_BLANKS && has_separator(line))
        return false;
    size_t width = csv_width(row), duration = 0, weight = 1, durations = 0, weights = 0;
    for (size_t i = 0; i < width; i++) {
        size_t word = classify(row->cells[i]);
        if (word == WEIGHT) {
            weight = i;
            weights++;
        } else if (word != CSV_ABSENT) {
            duration = i;
            durations++;
        }
    }
    /* Blanks may be within one name, as in Delay (ms). */
    bool has_blanks = row->separator == CSV_BLANKS && width > 1;
    size_t word = classify(has_blanks ? line : row->cells[0]);
    if ((has_blanks || width == 1) && word != CSV_ABSENT && word != WEIGHT) {
        parser->duration = 0;
        parser->weight = 1;
        parser->width = width > 2 ? 1 : 2; /* so many words may as well name two columns */
        parser->comma = width <= 2 && word >= FIRST_UNIT ? COMMA_IS_DECIMAL : COMMA_UNKNOWN;
    } else if (durations == 1 && weights == 1 && (!has_blanks || width == 2)) {
        word = classify(row->cells[duration]);
        parser->duration = duration;
        parser->weight = weight;
        parser->width = width;
        parser->comma = row->separator == ',' ? COMMA_SEPARATES : COMMA_UNKNOWN;
    } else {
        return false;
    }
    parser->unit = word >= FIRST_UNIT ? words[word].names : parser->has_text_above ? NULL : "s";
    return parser->has_text_above = parser->has_header = true;
}

/* Matches an entry, a spreadsheet's error such as #N/A, or a header. */
static bool is_start(const struct table *table, void *context)
{
    struct parser *parser = context;
    const struct csv *row = &table->row;
    struct span line = table->source->text, first = row->cells[0];
    span_split(&(struct span){first.data, first.size}, '=', &first);
    if (is_value(first) || source_is_comment(line) || take_header(parser))
        return true;
    bool is_doubtful = false;
    if (row->separator == CSV_BLANKS) { /* the last that a line is offered with */
        for (size_t i = 0; row->count <= 2 && i < line.size; i++)
            is_doubtful |= isdigit((unsigned char)line.data[i]) != 0;
        parser->has_text_above = true;
        parser->unit = NULL;
    } else if (csv_width(row) == 2) { /* in prose, a space follows a comma */
        is_doubtful = is_value(row->cells[1]) ||
                      span_search(line, (char[]){row->separator, ' ', 0}) == line.size;
    }
    if (is_doubtful)
        parser->doubtful_line = table->source->line;
    return false;
}

static bool is_any(const struct table *table, void *context)
{
    return true;
}

/* Splits an entry such as 1ms=9, and joins one such as 1,5 if its comma is a decimal mark. */
static bool find_cells(struct parser *parser)
{
    struct csv *row = &parser->table.row;
    struct span line = scan_trim(parser->table.source->text);
    if (row->count == 1 && span_find(line, '=') < line.size) {
        row->separator = '=';
        csv_split(row, line);
    }
    if (row->separator != ',' || csv_width(row) != 2 || parser->comma == COMMA_SEPARATES)
        return true;
    while (line.data[line.size - 1] == ',')
        line.size--;
    if (!is_value(line)) {
        parser->comma = parser->comma ?: COMMA_SEPARATES;
    } else if (parser->comma == COMMA_IS_DECIMAL || line.data[line.size - 1] == 's') {
        row->cells[0] = line;
        row->count = 1;
    } else {
        return source_fail(parser->table.source,
                           "the comma may be a decimal mark, or come before a weight; put "
                           "duration_s or duration_s,weight on the line above the first entry");
    }
    return true;
}

static bool normalize(struct table *table, struct span *number, enum table_quantity quantity)
{
    const char *doubt = table_normalize_number(table, number, quantity);
    return !doubt || source_fail(table->source, "%s ('%.*s')", doubt, SPAN_BRIEF(*number));
}

/* Passes on the current entry, its duration with a decimal point, a unit and no exponent. */
static bool take_entry(struct parser *parser, duration_file_taker *take, void *context)
{
    struct table *table = &parser->table;
    struct span cell = scan_trim(csv_cell(&table->row, parser->duration)), number = number_of(cell);
    struct span unit = scan_trim(span_skip(cell, number.size));
    struct span weight = csv_cell(&table->row, parser->weight);
    double value = 0;
    if (csv_width(&table->row) > parser->width)
        return source_fail(table->source, "the line has too many cells; name the columns, as in "
                                          "id,duration_ms,weight, or put # before a title");
    if (!normalize(table, &number, TABLE_FRACTIONAL))
        return false;
    if (!decimal_parse_real(number, &value))
        return source_fail(table->source, "'%.*s' is not a duration, such as 500ms, 30s or 2m",
                           SPAN_BRIEF(cell));
    if (!unit.size && !parser->unit)
        return source_fail(table->source,
                           "'%.*s' has no unit, and none is taken from the text above it; head the "
                           "column as in duration_ms or duration_s,weight, or write 5ms",
                           SPAN_BRIEF(cell));
    AUTO(buf_free) struct buf text = {0};
    if (span_find(number, 'e') < number.size || span_find(number, 'E') < number.size)
        buf_printf(&text, "%.15f", value);
    else
        buf_add(&text, number);
    buf_add(&text, unit.size ? unit : (struct span){parser->unit, strcspn(parser->unit, " ")});
    return normalize(table, &weight,
                     table->row.separator == ';' ? TABLE_WHOLE : TABLE_FRACTIONAL) &&
           (take(context, buf_span(&text), weight, table->source->error) ||
            source_error_at(table->source));
}

bool duration_file_read(const char *path, duration_file_taker *take, void *context,
                        struct error *error)
{
    AUTO(source_close) struct source source = {.size_limit = FILE_SIZE_MAX};
    struct parser parser = {.table.source = &source, .weight = 1, .width = 2, .unit = "s"};
    bool found =
        source_open(&source, path, error) && table_find_start(&parser.table, is_start, &parser);
    if (found && !parser.has_header) {
        source_put_back(&source);
        source.line = parser.doubtful_line;
    }
    if (source.line && !parser.has_header)
        source_fail(&source, "this is neither an entry nor a header that says which column has the "
                             "weights; write duration_ms,weight, or # before a title");
    /* Each line has its own separator, since an entry without a weight shows none. */
    for (size_t count = 0; found && table_find_start(&parser.table, is_any, NULL); count++) {
        struct span first = parser.table.row.cells[0];
        bool is_underline =
            !count && (span_starts_with(first, "---") || span_starts_with(first, "==="));
        if (count == ROWS_MAX)
            source_fail(&source, "there are more rows than the limit of %d", ROWS_MAX);
        else if (!is_underline && (is_value(first) || !take_header(&parser)) && find_cells(&parser))
            take_entry(&parser, take, context);
    }
    table_free(&parser.table);
    return !source.failed;
}
