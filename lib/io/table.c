#include "io/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"

enum {
    PREAMBLE_LINE_KEPT = 4096,
    NUMBER_LENGTH_MAX = 64,
};

/* In the order of trial. A line with a semicolon or a tab may have commas in its numbers. */
static const char separators[] = {';', '\t', '|', ',', CSV_BLANKS};

struct preamble {
    struct buf text; /* the start of each line, and a newline */
    uint64_t lines[TABLE_PREAMBLE_MAX];
    size_t count;
    bool is_open;      /* the last line ends within quotes */
    size_t open_start; /* where in `text` the line with the opening quote starts */
};

void table_free(struct table *table)
{
    csv_free(&table->row);
    buf_free(&table->number);
}

bool table_is_number(struct span cell)
{
    char copy[NUMBER_LENGTH_MAX];
    size_t comma = span_find(cell, ',');
    if (comma < cell.size && cell.size <= sizeof copy) {
        memcpy(copy, cell.data, cell.size);
        copy[comma] = '.';
        cell.data = copy;
    }
    double value = 0;
    return decimal_parse_real(cell, &value);
}

/* Splits the current line with each separator in turn, until the row matches. */
static bool match_line(struct table *table, table_matcher *matches, void *context)
{
    struct span line = table->source->text;
    for (size_t i = 0; i < sizeof separators; i++) {
        table->row.separator = separators[i];
        if (separators[i] != CSV_BLANKS && span_find(line, separators[i]) == line.size)
            continue;
        table->is_open = !csv_split(&table->row, line);
        if (csv_width(&table->row) && matches(table, context))
            return true;
    }
    return false;
}

static size_t count_numbers(const struct csv *row)
{
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++)
        count += table_is_number(row->cells[i]);
    return count;
}

static void find_doubtful_lines(struct table *table, const struct preamble *preamble)
{
    AUTO(csv_free) struct csv above = {.separator = table->row.separator};
    struct span rest = buf_span(&preamble->text), line;
    for (size_t i = 0; span_split(&rest, '\n', &line); i++) {
        csv_split(&above, line);
        size_t numbers = count_numbers(&above), width = csv_width(&above);
        /* Blanks separate the words of a title too, so a row between blanks needs more numbers. */
        bool has_numbers = above.separator == CSV_BLANKS ? 2 * numbers > width : numbers > 0;
        bool is_wide = 2 * width >= csv_width(&table->row);
        /* A table that starts with numbers has no header, and its first row may have been cut. */
        bool is_fragment =
            (numbers == width || span_find(line, ' ') == line.size) && count_numbers(&table->row);
        if (has_numbers && (is_wide || is_fragment) && !table->doubtful_count++)
            table->doubtful_line = preamble->lines[i];
    }
}

/* A spreadsheet's errors start with # too, but stand for a missing value. */
static bool looks_like_comment(struct span line)
{
    return source_is_comment(line) && !(scan_text(&line, "#N/A") || scan_text(&line, "#VALUE!") ||
                                        scan_text(&line, "#DIV/0!") || scan_text(&line, "#NUM!") ||
                                        scan_text(&line, "#REF!") || scan_text(&line, "#NAME?"));
}

/* Spreadsheets pad with rows of separators alone, or of empty quoted cells. */
static bool has_no_cells(struct span line)
{
    while (line.size) {
        bool is_empty_cell = span_starts_with(line, "\"\"") && !span_starts_with(line, "\"\"\"");
        if (!is_empty_cell && !(line.data[0] && strchr(",;|\t ", line.data[0])))
            return false;
        line = span_skip(line, is_empty_cell ? 2 : 1);
    }
    return true;
}

static void add_to_preamble(struct preamble *preamble, const struct source *source)
{
    struct span line = source->text;
    if (!preamble->is_open)
        preamble->open_start = preamble->text.size;
    for (size_t i = 0; i < line.size; i++)
        preamble->is_open ^= line.data[i] == '"';
    preamble->lines[preamble->count++] = source->line;
    line.size = line.size < PREAMBLE_LINE_KEPT ? line.size : PREAMBLE_LINE_KEPT;
    buf_add(&preamble->text, line);
    buf_add_byte(&preamble->text, '\n');
}

/* A heading may have a line break in it. So this tries the current line as the end of a row that
 * began at an open quote above it. If the row matches, its lines leave the preamble. */
static bool match_joined_lines(struct table *table, struct preamble *preamble,
                               table_matcher *matches, void *context)
{
    struct span line = table->source->text;
    struct buf *joined = &table->row.joined;
    size_t end = preamble->is_open ? csv_find_closing_quote(line) : 0;
    if (!end || !csv_is_cell_end(line, end))
        return false;
    joined->size = 0;
    buf_add(joined, span_skip(buf_span(&preamble->text), preamble->open_start));
    buf_add(joined, line);
    table->source->text = buf_span(joined);
    if (match_line(table, matches, context) && !table->is_open) {
        preamble->text.size = preamble->open_start;
        return true;
    }
    table->source->text = line;
    return false;
}

bool table_find_start(struct table *table, table_matcher *matches, void *context)
{
    struct source *source = table->source;
    struct preamble preamble = {0};
    bool more = source_next_filled_line(source), found = false;
    while (more && !found) {
        struct span line = source->text;
        if (looks_like_comment(line) || has_no_cells(line)) {
            more = source_skip_line(source);
        } else if (!(found = match_joined_lines(table, &preamble, matches, context) ||
                             match_line(table, matches, context))) {
            if (preamble.count == TABLE_PREAMBLE_MAX)
                break;
            add_to_preamble(&preamble, source);
            more = source_next_filled_line(source);
        }
    }
    if (found) {
        find_doubtful_lines(table, &preamble);
        table->line_ending = source->lines->ending;
    } else {
        source->line = preamble.lines[0];
    }
    buf_free(&preamble.text);
    return found && !source->failed;
}

bool table_check_preamble(const struct table *table, uint64_t title_line)
{
    struct source *source = table->source;
    uint64_t line = source->line;
    source->line = table->doubtful_count ? table->doubtful_line : title_line;
    if (table->doubtful_count)
        return source_fail(source,
                           "this may be a damaged row of the table that starts on line "
                           "%" PRIu64 "; if it is a title, put a # before it",
                           line);
    if (title_line)
        source_warn(source, "took this line for a title, and skipped it");
    source->line = line;
    return true;
}

size_t table_find_column(const struct table_column *columns, struct span heading)
{
    for (size_t column = 0; columns[column].names; column++) {
        struct span rest = span_of(columns[column].names), name;
        while (span_split(&rest, ' ', &name))
            if (csv_is_called(heading, name))
                return column;
    }
    return CSV_ABSENT;
}

/* Returns the first needed column that the row does not name, or NULL. */
static const struct table_column *find_missing(const struct csv *row,
                                               const struct table_column *columns)
{
    bool is_named[TABLE_COLUMNS_MAX] = {0};
    for (size_t i = 0; i < row->count; i++) {
        size_t column = table_find_column(columns, row->cells[i]);
        if (column != CSV_ABSENT)
            is_named[column] = true;
    }
    for (size_t column = 0; columns[column].names; column++)
        if (columns[column].is_needed && !is_named[column])
            return &columns[column];
    return NULL;
}

bool table_is_header(const struct table *table, const struct table_column *columns)
{
    return !find_missing(&table->row, columns);
}

void table_assume_header(struct table *table, const struct table_column *columns, size_t count)
{
    table->columns = columns;
    table->width = count;
    for (size_t column = 0; column < TABLE_COLUMNS_MAX; column++)
        table->positions[column] = column < count ? column : CSV_ABSENT;
}

/* Splits a row in which a quoted cell goes on past the end of the current line. */
static bool split_long_row(struct table *table)
{
    struct source *source = table->source;
    uint64_t first_line = source->line;
    enum csv_progress progress = CSV_OPEN;
    csv_open_row(&table->row, source->text);
    while (progress == CSV_OPEN) {
        char ending = source->lines->ending;
        if (table->row.separator == CSV_BLANKS || !source_next_raw_line(source))
            return source_fail(source, CSV_UNCLOSED);
        source->line = first_line;
        progress = csv_continue_row(&table->row, ending == table->line_ending ? (char)'\n' : ending,
                                    source->text, source->error);
    }
    return progress == CSV_WHOLE || source_error_at(source);
}

static struct span first_name(const struct table_column *column)
{
    return (struct span){column->names, strcspn(column->names, " ")};
}

bool table_take_header(struct table *table, const struct table_column *columns)
{
    if (table->is_open && !split_long_row(table))
        return false;
    table->is_open = false;
    const struct table_column *missing = find_missing(&table->row, columns);
    if (missing)
        return source_fail(table->source, "no column is called %.*s",
                           SPAN_BRIEF(first_name(missing)));
    table_assume_header(table, columns, 0);
    table->width = table->row.count;
    table->header_count++;
    for (size_t i = 0; i < table->width; i++) {
        size_t column = table_find_column(columns, table->row.cells[i]);
        if (column == CSV_ABSENT)
            continue;
        if (table->positions[column] != CSV_ABSENT)
            return source_fail(table->source, "two columns are for %.*s; rename one",
                               SPAN_BRIEF(first_name(&columns[column])));
        table->positions[column] = i;
    }
    return true;
}

static bool fills_needed_columns(const struct table *table)
{
    for (size_t column = 0; table->columns && table->columns[column].names; column++)
        if (table->columns[column].is_needed && !table_cell(table, column).size)
            return false;
    return table->row.count > 1;
}

/* For a line that starts with #, as a comment does, and as a name such as #7 does too. */
static bool is_comment(struct table *table)
{
    if (!fills_needed_columns(table))
        return true;
    struct span text = scan_trim(table->source->text);
    if (!table->has_hash_rows && !table->has_warned_of_comment &&
        table->row.separator != CSV_BLANKS && isalnum((unsigned char)text.data[1])) {
        table->has_warned_of_comment = true;
        source_warn(table->source, "skipped this line and any like it as comments; "
                                   "quote a cell that starts with #");
    }
    return !table->has_hash_rows;
}

static bool matches_own_header(const struct table *table, void *context)
{
    return table_is_header(table, table->columns);
}

/* Takes the current line as a new header if it is one. A number shows at once that it is not. */
static bool take_later_header(struct table *table)
{
    const struct table_column *column = table->columns;
    while (column && column->names && !(column->is_needed && column->is_number))
        column++;
    if (!column || !column->names)
        return false;
    struct span cell = table_cell(table, (size_t)(column - table->columns));
    if (cell.size && cell.data[0] >= '+' && cell.data[0] <= '9') /* a sign, a mark or a digit */
        return false;
    char separator = table->row.separator;
    if (match_line(table, matches_own_header, NULL)) {
        table_take_header(table, table->columns);
        return true;
    }
    table->row.separator = separator;
    table->is_open = !csv_split(&table->row, table->source->text);
    return false;
}

bool table_next_row(struct table *table)
{
    struct source *source = table->source;
    struct csv *row = &table->row;
    for (bool more = source_next_filled_line(source); more; more = source_skip_line(source)) {
        bool is_whole = csv_split(row, source->text);
        if (looks_like_comment(source->text) && is_comment(table))
            continue;
        if (!is_whole && !split_long_row(table))
            return false;
        if (row->count == row->limit)
            return source_fail(source, "the line has more cells than the limit of %zu",
                               row->limit - 1);
        if (!is_whole || ((row->cells[0].size || csv_width(row)) && !take_later_header(table)))
            return true;
    }
    return false;
}

/* Whether the mark at `at` could group thousands, as in 1,500 but not in 0,500, 1,50 or
 * 1,500e3. */
static bool may_group_thousands(struct span number, size_t at)
{
    size_t first = number.data[0] == '-' || number.data[0] == '+';
    size_t end = at + 1;
    while (end < number.size && isdigit((unsigned char)number.data[end]))
        end++;
    bool has_exponent = end < number.size && tolower((unsigned char)number.data[end]) == 'e';
    return !has_exponent && at > first && at <= first + 3 && end == at + 4 &&
           number.data[first] != '0';
}

/* Returns NULL if the mark at `at` is a decimal mark, or else the reason for doubt. */
static const char *check_mark(struct table *table, struct span number, size_t at,
                              enum table_quantity quantity)
{
    char mark = number.data[at];
    bool is_certain = !may_group_thousands(number, at);
    if (table->decimal_mark)
        return is_certain    ? NULL
               : mark == '.' ? "a number has a point, where others have a comma"
                             : "a number has a comma, where others have a point";
    /* Spreadsheets put semicolons between cells where the comma is the decimal mark. */
    if (is_certain || (mark == ',' && table->row.separator == ';' && quantity == TABLE_FRACTIONAL))
        table->decimal_mark = mark;
    else if (mark == ',')
        return "a comma may be for decimals or for thousands";
    else if (quantity == TABLE_WHOLE)
        return "a point may be for decimals or for thousands";
    else
        table->assumed_line = table->assumed_line ?: table->source->line;
    if (table->decimal_mark != ',' || !table->assumed_line)
        return NULL;
    source_fail(table->source,
                "'%.*s' has a decimal comma, so the point on line %" PRIu64
                " may be for thousands; write all numbers alike",
                SPAN_BRIEF(number), table->assumed_line);
    return "the numbers have two decimal marks";
}

const char *table_normalize_number(struct table *table, struct span *cell,
                                   enum table_quantity quantity)
{
    size_t at = 0;
    while (at < cell->size && cell->data[at] != ',' && cell->data[at] != '.')
        at++;
    if (at == cell->size || (cell->data[at] == '.' && table->decimal_mark == '.'))
        return NULL;
    if (cell->data[at] != table->decimal_mark) {
        if (!table_is_number(*cell))
            return NULL;
        const char *doubt = check_mark(table, *cell, at, quantity);
        if (doubt)
            return doubt;
    }
    table->number.size = 0;
    buf_add(&table->number, *cell);
    table->number.data[at] = '.';
    if (table_is_number(*cell)) /* so that a message quotes other text as it was */
        *cell = buf_span(&table->number);
    return NULL;
}
