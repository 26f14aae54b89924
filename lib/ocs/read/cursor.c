#include "ocs/read/cursor.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/escape.h"
#include "io/text.h"
#include "ocs/optics.h"

enum {
    CELLS_MAX = OPTICS_PORTS_MAX * OPTICS_PORTS_MAX, /* a line may hold a whole matrix */
    LINE_LENGTH_MAX = CELLS_MAX * 28,                /* numpy writes 25 bytes a cell */
    IDLE_LINES_MAX = 20000000, /* a list in JSON may be a whole matrix, with a cell on each line */
    NAME_LENGTH_MAX = 1000,
    NUMBER_LENGTH_MAX = 64,
    PROGRESS_STEP = 256,
};

void cursor_start(struct cursor *source, struct input *input)
{
    source->lines = lines_from(input, '\n');
    lines_set_limit(source->lines, LINE_LENGTH_MAX);
}

void cursor_free(struct cursor *source)
{
    free(source->name);
    lines_close(source->lines);
    csv_free(&source->row);
}

static bool has_content(struct span line)
{
    scan_blanks(&line);
    return line.size && line.data[0] != '#';
}

/* Such as a flow with the id #7, or a spreadsheet's #REF!. */
static bool looks_like_row(const struct cursor *source)
{
    struct span text = source->text;
    return source->row.count && source->row.separator != SOURCE_BLANKS && text.size > 1 &&
           isalnum((unsigned char)text.data[1]) &&
           span_find(text, source->row.separator) < text.size;
}

void cursor_show_progress(const struct cursor *source, const struct input *input, uint64_t items)
{
    if (items % PROGRESS_STEP || !source->options->progress)
        return;
    double share = input_share_read(input);
    source->options->progress("reading", (uint64_t)(share * 100), share > 0 ? 100 : 0);
}

bool cursor_next_line(struct cursor *source)
{
    struct span *text = &source->text;
    for (source->follows_gap = false; !source->failed; source->follows_gap = true) {
        enum input_status flow = lines_await(source->lines, text, source->error);
        if (flow != INPUT_ITEM) {
            source->failed = flow == INPUT_ERROR;
            break;
        }
        source->line = lines_number(source->lines);
        if (++source->idle_lines > IDLE_LINES_MAX)
            return cursor_fail(source, "more lines without traffic than the limit of %d",
                               IDLE_LINES_MAX);
        cursor_show_progress(source, lines_input(source->lines), source->line);
        *text = text_bare_line(*text);
        if (!source->has_begun && text_is_prompt(*text))
            continue;
        if (has_content(*text)) {
            source->has_begun = true;
            return true;
        }
        if (looks_like_row(source) && !source->hidden_rows++)
            cursor_warn(source, "skipped this line and any like it as comments; "
                                "quote a cell that starts with #");
    }
    return false;
}

bool cursor_glance(struct span *rest, struct span *line)
{
    while (span_split(rest, '\n', line)) {
        *line = text_bare_line(*line);
        if (has_content(*line) && !text_is_prompt(*line))
            return true;
    }
    return false;
}

static bool has_letters(struct span line)
{
    for (size_t i = 0; i < line.size; i++)
        if (isalpha((unsigned char)line.data[i]) && tolower(line.data[i]) != 'e')
            return true;
    return false;
}

/* Whether there are commas, and each is alone among digits in a cell between tabs. */
static bool has_only_decimal_commas(struct span line)
{
    bool found = false;
    line = scan_trim(line);
    if (span_find(line, '\t') == line.size)
        return false;
    for (struct span cell; span_split(&line, '\t', &cell);) {
        size_t comma = span_find(cell, ',');
        if (comma == cell.size)
            continue;
        if (!comma || comma + 1 == cell.size || comma != span_find_last(cell, ',') ||
            !isdigit((unsigned char)cell.data[comma - 1]) ||
            !isdigit((unsigned char)cell.data[comma + 1]))
            return false;
        found = true;
    }
    return found;
}

char cursor_guess_separator(struct span line)
{
    /* Decimal commas can outnumber the semicolons between them. */
    if (span_find(line, ';') < line.size && line.data[0] != ',' && !has_letters(line))
        return ';';
    if (has_only_decimal_commas(line))
        return '\t';
    char separator = csv_guess_separator(line);
    return span_find(line, separator) < line.size ? separator : SOURCE_BLANKS;
}

bool cursor_split(struct csv *row, struct span line)
{
    return row->separator == SOURCE_BLANKS ? csv_split_words(row, line) : csv_split(row, line);
}

/* Counts first, as each cell takes memory. */
static bool has_too_many_cells(struct span line, char separator)
{
    size_t count = 0;
    for (size_t i = 1; line.size > CELLS_MAX && i < line.size; i++)
        count += separator == SOURCE_BLANKS ? line.data[i] <= ' ' && line.data[i - 1] > ' '
                                            : line.data[i] == separator;
    return count > CELLS_MAX;
}

bool cursor_next_row(struct cursor *source)
{
    for (bool has_skipped = false; cursor_next_line(source); has_skipped = true) {
        if (has_too_many_cells(source->text, source->row.separator))
            return cursor_fail(source, "the line has more cells than a matrix of %d ports",
                               OPTICS_PORTS_MAX);
        if (!cursor_split(&source->row, source->text))
            return cursor_fail(source, "a quote is not closed on its line");
        source->follows_gap |= has_skipped;
        source->has_decimal_commas |=
            source->row.separator == '\t' && has_only_decimal_commas(source->text);
        if (csv_width(&source->row))
            return true;
    }
    return false;
}

static struct span with_point(const struct cursor *source, struct span text,
                              char room[NUMBER_LENGTH_MAX])
{
    if (source->row.separator == ',' && !source->row.unquoted.size)
        return text;
    size_t comma = span_find(text, ',');
    if (comma == text.size || text.size > NUMBER_LENGTH_MAX ||
        (source->row.separator != ';' && text_may_group_digits(text, ',')))
        return text;
    memcpy(room, text.data, text.size);
    room[comma] = '.';
    return (struct span){room, text.size};
}

bool cursor_parse_scaled(const struct cursor *source, struct span text, int scale, int64_t *value)
{
    char room[NUMBER_LENGTH_MAX];
    return decimal_parse(with_point(source, text, room), scale, value);
}

bool cursor_parse_real(const struct cursor *source, struct span text, double *value)
{
    char room[NUMBER_LENGTH_MAX];
    return decimal_parse_real(with_point(source, text, room), value);
}

bool cursor_check_name(struct cursor *source, struct span name)
{
    if (name.size > NAME_LENGTH_MAX)
        return cursor_fail(source, "the name '%.*s...' is longer than the limit of %d bytes",
                           SPAN_BRIEF(name), NAME_LENGTH_MAX);
    for (size_t i = 0; i < name.size; i++)
        if (iscntrl((unsigned char)name.data[i]))
            return cursor_fail(source, "the name '%.*s' has a control character", SPAN_BRIEF(name));
    return escape_is_utf8(name) ||
           cursor_fail(source, "the name '%.*s' is not UTF-8; convert the file with iconv",
                       SPAN_BRIEF(name));
}

static void locate(const struct cursor *source, struct error *error)
{
    if (source->line)
        error_add_context(error, "%s:%" PRIu64, source->name, source->line);
    else
        error_add_context(error, "%s", source->name);
}

static void compose(struct error *message, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

static void compose(struct error *message, const char *format, va_list args)
{
    char *text = mem_vprintf(format, args);
    error_input(message, "%s", text);
    free(text);
}

bool cursor_blame(struct cursor *source)
{
    locate(source, source->error);
    source->failed = true;
    return false;
}

bool cursor_fail(struct cursor *source, const char *format, ...)
{
    if (source->failed) /* the first fault is the cause of the rest */
        return false;
    va_list args;
    va_start(args, format);
    compose(source->error, format, args);
    va_end(args);
    return cursor_blame(source);
}

void cursor_warn(const struct cursor *source, const char *format, ...)
{
    struct error message;
    va_list args;
    va_start(args, format);
    compose(&message, format, args);
    va_end(args);
    locate(source, &message);
    source->options->warn(source->options->context, message.text);
}
