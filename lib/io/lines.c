#include "io/lines.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"

/* Enough to see the end of some 100,000 piped file names. */
enum { READ_AHEAD_MAX = 4 << 20 };

static const char utf8_bom[] = "\xef\xbb\xbf";

struct lines *lines_open_text(const char *path, struct error *error)
{
    struct input *input = input_open_text(path, error);
    return input ? lines_from(input, '\n') : NULL;
}

struct lines *lines_from(struct input *input, char delimiter)
{
    struct lines *lines = mem_new(struct lines);
    *lines = (struct lines){.input = input, .delimiter = delimiter, .limit = LINES_LENGTH_MAX};
    return lines;
}

void lines_close(struct lines *lines)
{
    if (!lines)
        return;
    input_close(lines->input);
    buf_free(&lines->data);
    free(lines);
}

size_t lines_set_limit(struct lines *lines, size_t length)
{
    struct rlimit cap = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &cap);
    return lines->limit = length < cap.rlim_cur / 4 ? length : cap.rlim_cur / 4;
}

bool lines_error_at(const struct lines *lines, struct error *error)
{
    return error_context(error, "%s:%" PRIu64, lines->input->name, lines->number);
}

static struct span unread(const struct lines *lines)
{
    return span_skip(buf_span(&lines->data), lines->start);
}

static bool read_more(struct lines *lines)
{
    if (lines->last == INPUT_END || lines->last == INPUT_ERROR)
        return false;
    buf_drop(&lines->data, lines->start);
    lines->start = lines->clear = 0;
    lines->last = input_read(lines->input, &lines->data, &lines->failure);
    return lines->last == INPUT_ITEM;
}

/* Looks for a line end in the buffer, and moves `searched` to it. Returns its size, or 0. */
static size_t find_buffered_end(struct lines *lines)
{
    struct span data = buf_span(&lines->data);
    size_t at = lines->start + lines->searched;
    if (lines->clear <= at)
        lines->clear =
            lines->input->is_text ? at + span_find(span_skip(data, at), '\r') : data.size;
    at += span_find(span_skip((struct span){data.data, lines->clear}, at), lines->delimiter);
    lines->searched = at - lines->start;
    /* A file that was converted twice has CR CR LF. */
    size_t end = at;
    while (lines->input->is_text && end < data.size && end < at + 2 && data.data[end] == '\r')
        end++;
    bool is_delimited = end < data.size && data.data[end] == lines->delimiter;
    lines->ending = is_delimited ? lines->delimiter : end > at ? (char)'\r' : (char)0;
    if (is_delimited)
        return end + 1 - at;
    return end > at && (end < data.size || lines->last == INPUT_END);
}

static bool check_text(const struct lines *lines, struct span *line, struct error *error)
{
    if (span_starts_with(*line, utf8_bom))
        *line = span_skip(*line, strlen(utf8_bom));
    if (span_starts_with(*line, "\xff\xfe") || span_starts_with(*line, "\xfe\xff"))
        return error_input(error,
                           "the text turns to UTF-16 here; convert each part before joining them");
    return lines->number > 1 || span_find(*line, '\0') == line->size ||
           error_input(error, "a NUL byte shows that this is not text; unpack an archive, save a "
                              "spreadsheet as CSV, or give UTF-16 its byte order mark");
}

enum input_status lines_next(struct lines *lines, struct span *line, struct error *error)
{
    size_t end_size = 0;
    while (!(end_size = find_buffered_end(lines)) && lines->searched <= lines->limit) {
        if (lines->last == INPUT_END && lines->searched)
            break;
        if (lines->last == INPUT_END || (!read_more(lines) && lines->last != INPUT_END)) {
            if (lines->last == INPUT_ERROR)
                *error = lines->failure;
            return lines->last;
        }
    }
    lines->number++;
    *line = (struct span){unread(lines).data, lines->searched};
    lines->start += line->size + end_size;
    lines->searched = 0;
    bool valid =
        (!lines->input->is_text || check_text(lines, line, error)) &&
        (line->size <= lines->limit ||
         error_input(error, "the line is longer than the limit of %zu MiB", lines->limit >> 20));
    return valid || lines_error_at(lines, error) ? INPUT_ITEM : INPUT_ERROR;
}

/* The fast path, for a line that is whole in the buffer and needs none of the checks. */
static inline bool take_buffered(struct lines *lines, struct span *line)
{
    if (lines->clear <= lines->start || lines->searched)
        return false;
    const char *start = lines->data.data + lines->start;
    const char *end = memchr(start, lines->delimiter, lines->clear - lines->start);
    if (!end || (size_t)(end - start) > lines->limit || (uint8_t)*start >= (uint8_t)*utf8_bom)
        return false;
    *line = (struct span){start, (size_t)(end - start)};
    lines->start += line->size + 1;
    lines->ending = lines->delimiter;
    lines->number++;
    return true;
}

enum input_status lines_await(struct lines *lines, struct span *line, struct error *error)
{
    if (take_buffered(lines, line))
        return INPUT_ITEM;
    enum input_status status = INPUT_WAIT;
    while ((status = lines_next(lines, line, error)) == INPUT_WAIT)
        file_wait(lines->input->fd, POLLIN, NEVER);
    return status;
}

uint64_t lines_estimate(struct lines *lines)
{
    for (bool more = true; more && unread(lines).size < READ_AHEAD_MAX;)
        more = read_more(lines);
    uint64_t seen = lines->number;
    for (struct span rest = unread(lines), line; span_split(&rest, lines->delimiter, &line);)
        seen++;
    if (lines->last == INPUT_END)
        return seen;
    double share = input_share_read(lines->input);
    return share > 0 ? (uint64_t)((double)seen / share) : 0;
}

bool lines_read_text(const char *path, size_t limit, struct buf *out, struct error *error)
{
    struct lines *lines = lines_open_text(path, error);
    if (!lines)
        return false;
    lines->limit = MAX(limit, 1 << 20); /* its message counts in MiB */
    enum input_status status = INPUT_ITEM;
    for (struct span line; out->size <= limit && status == INPUT_ITEM;)
        if ((status = lines_await(lines, &line, error)) == INPUT_ITEM) {
            buf_add(out, line);
            buf_add(out, (struct span){"\n", lines->ending != 0});
        }
    if (out->size > limit)
        error_input(error, "%s: longer than the limit of %zu bytes", input_name_of(path), limit);
    lines_close(lines);
    return status == INPUT_END;
}
