#include "io/csv.h"

#include <ctype.h>
#include <string.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "io/lines.h"

enum { CELL_LINES_MAX = 1000 }; /* a longer cell is taken for a stray quote */

void csv_free(struct csv *csv)
{
    free(csv->cells);
    buf_free(&csv->unquoted);
    buf_free(&csv->joined);
}

static inline bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

/* Moves `*at` to the next separator, and returns what it passed, less the blanks at its end. */
static inline struct span take_plain(const char **at, const char *end, char separator)
{
    const char *start = *at;
    const char *stop = memchr(start, separator, (size_t)(end - start)) ?: end;
    *at = stop;
    while (stop > start && is_blank(stop[-1]))
        stop--;
    return (struct span){start, (size_t)(stop - start)};
}

/* Moves `*at` to the next blank, and returns what it passed. */
static inline struct span take_word(const char **at, const char *end)
{
    const char *start = *at, *stop = start;
    while (stop < end && !is_blank(*stop))
        stop++;
    *at = stop;
    return (struct span){start, (size_t)(stop - start)};
}

/* Whether a cell needs an apostrophe before it. One that has some already needs one more. */
static bool looks_like_formula(struct span cell)
{
    size_t at = 0;
    while (at < cell.size && (cell.data[at] == '\'' || isspace((unsigned char)cell.data[at])))
        at++;
    double number = 0;
    return at < cell.size && cell.data[at] && strchr("=+-@", cell.data[at]) &&
           !decimal_parse_real(span_skip(cell, at), &number);
}

/* Copies up to the closing quote, and returns what follows it, or NULL if there is none. */
static const char *unquote(struct buf *out, const char *at, const char *end)
{
    for (; at < end; at++) {
        if (*at == '"' && (++at == end || *at != '"'))
            return at;
        out->data[out->size++] = *at;
    }
    return NULL;
}

/* `at` is past the opening quote. Returns the end of the cell, or NULL if it has none. */
static const char *take_quoted(struct csv *csv, const char *at, const char *end, struct span *cell)
{
    /* Room for the rest of the line, so that only the first such cell can move the buffer. */
    char *start = buf_reserve(&csv->unquoted, (size_t)(end - at));
    size_t before = csv->unquoted.size;
    at = unquote(&csv->unquoted, at, end);
    if (at)
        buf_add(&csv->unquoted, csv->separator == CSV_BLANKS
                                    ? take_word(&at, end)
                                    : take_plain(&at, end, csv->separator));
    *cell = (struct span){start, csv->unquoted.size - before};
    if (cell->size && *start == '\'' && looks_like_formula(*cell))
        *cell = span_skip(*cell, 1);
    return at;
}

static inline struct span *add_cell(struct csv *csv)
{
    if (csv->count == csv->capacity) {
        csv->capacity = 2 * csv->capacity + 16;
        csv->cells = mem_resize(csv->cells, csv->capacity, sizeof *csv->cells);
    }
    return &csv->cells[csv->count++];
}

static bool split_at_blanks(struct csv *csv, struct span line)
{
    const char *end = line.data + line.size;
    for (const char *at = line.data; at < end; at += at < end) {
        if (is_blank(*at))
            continue;
        if (*at == '"')
            at = take_quoted(csv, at + 1, end, add_cell(csv));
        else
            *add_cell(csv) = take_word(&at, end);
        if (!at || csv->count == csv->limit)
            return at;
    }
    return true;
}

bool csv_split(struct csv *csv, struct span line)
{
    csv->count = csv->unquoted.size = 0;
    if (csv->separator == CSV_BLANKS)
        return split_at_blanks(csv, line);
    const char *end = line.data + line.size;
    for (const char *at = line.data;; at++) {
        struct span *cell = add_cell(csv);
        while (at < end && is_blank(*at) && *at != csv->separator)
            at++;
        if (at < end && *at == '"' && !csv->ignores_quotes)
            at = take_quoted(csv, at + 1, end, cell);
        else
            *cell = take_plain(&at, end, csv->separator);
        if (!at || at == end || csv->count == csv->limit)
            return at;
    }
}

size_t csv_find_closing_quote(struct span line)
{
    for (size_t at = 0; at < line.size; at++)
        if (line.data[at] == '"' && (++at == line.size || line.data[at] != '"'))
            return at;
    return 0;
}

bool csv_is_cell_end(struct span line, size_t at)
{
    return at == line.size || (line.data[at] && strchr(";\t|, ", line.data[at]));
}

static size_t count_separators(const struct csv *csv, struct span line)
{
    size_t count = 0;
    for (size_t i = 0; i < line.size; i++)
        count += line.data[i] == csv->separator;
    return count;
}

void csv_open_row(struct csv *csv, struct span line)
{
    csv->first_separators = count_separators(csv, line);
    csv->joined_lines = csv->joined.size = 0;
    buf_add(&csv->joined, line);
}

enum csv_progress csv_continue_row(struct csv *csv, char line_break, struct span line,
                                   struct error *error)
{
    buf_add_byte(&csv->joined, line_break);
    buf_add(&csv->joined, line);
    size_t end = csv_find_closing_quote(line);
    bool is_like_first = span_find(line, '"') == line.size && csv->first_separators > 1 &&
                         count_separators(csv, line) == csv->first_separators;
    if (is_like_first || (end && !csv_is_cell_end(line, end) && line.data[end] != csv->separator))
        error_input(error, CSV_UNCLOSED " on its line, and what follows looks like another row");
    else if (end && csv_split(csv, buf_span(&csv->joined)))
        return CSV_WHOLE;
    else if (++csv->joined_lines < CELL_LINES_MAX && csv->joined.size <= LINES_LENGTH_MAX)
        return CSV_OPEN;
    else
        error_input(error, CSV_UNCLOSED);
    return CSV_BROKEN;
}

void csv_find_separators(struct span row, char found[CSV_FOUND_SIZE])
{
    memset(found, 0, CSV_FOUND_SIZE);
    bool starts_cell = true;
    for (size_t at = 0; at < row.size; at++) {
        char byte = row.data[at];
        bool is_separator = byte == ',' || byte == ';' || byte == '\t';
        if (starts_cell && byte == '"')
            at += csv_find_closing_quote(span_skip(row, at + 1)) ?: row.size;
        if (is_separator && !strchr(found, byte))
            found[strlen(found)] = byte;
        starts_cell = is_separator || (starts_cell && byte == ' ');
    }
}

size_t csv_width(const struct csv *csv)
{
    size_t width = csv->count;
    while (width && !csv->cells[width - 1].size)
        width--;
    return width;
}

bool csv_is_called(struct span cell, struct span name)
{
    if (cell.size != name.size)
        return false;
    for (size_t i = 0; i < cell.size; i++) {
        int letter = tolower((unsigned char)cell.data[i]);
        if ((letter == ' ' || letter == '-' ? '_' : letter) != tolower((unsigned char)name.data[i]))
            return false;
    }
    return true;
}

static bool needs_quotes(struct span cell)
{
    for (size_t i = 0; i < cell.size; i++)
        if (cell.data[i] == ',' || cell.data[i] == '"' || cell.data[i] == '\n' ||
            cell.data[i] == '\r')
            return true;
    return cell.size && (is_blank(cell.data[0]) || is_blank(cell.data[cell.size - 1]));
}

void csv_write_cell(struct buf *out, struct span cell)
{
    bool is_formula = looks_like_formula(cell);
    if (!is_formula && !needs_quotes(cell)) {
        buf_add(out, cell);
        return;
    }
    buf_add_text(out, is_formula ? "\"'" : "\"");
    for (size_t i = 0; i < cell.size; i++)
        buf_add(out, cell.data[i] == '"' ? span_of("\"\"") : (struct span){cell.data + i, 1});
    buf_add_byte(out, '"');
}
