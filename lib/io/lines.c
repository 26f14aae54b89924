#include "io/lines.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"

/* Enough to see the end of some 100,000 piped file names. */
enum { READ_AHEAD_MAX = 4 << 20 };

struct lines {
    struct input *input;
    char delimiter;
    size_t limit;
    struct buf data;
    size_t start;    /* where the next line starts in `data` */
    size_t searched; /* this much of it is known to hold no delimiter */
    uint64_t number;
    enum input_status last; /* what the input said last; an end or an error is final */
    struct error failure;
};

struct lines *lines_open(const char *path, char delimiter, struct error *error)
{
    struct input *input = input_open(path, error);
    return input ? lines_from(input, delimiter) : NULL;
}

struct lines *lines_open_text(const char *path, struct error *error)
{
    struct input *input = input_open_text(path, error);
    return input ? lines_from(input, '\n') : NULL;
}

struct lines *lines_from(struct input *input, char delimiter)
{
    struct lines *lines = mem_new(struct lines);
    lines->input = input;
    lines->delimiter = delimiter;
    lines->limit = LINES_LENGTH_MAX;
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

const struct input *lines_input(const struct lines *lines)
{
    return lines->input;
}

uint64_t lines_number(const struct lines *lines)
{
    return lines->number;
}

bool lines_error_at(const struct lines *lines, struct error *error)
{
    return error_context(error, "%s:%" PRIu64, input_name(lines->input), lines->number);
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
    lines->start = 0;
    lines->last = input_read(lines->input, &lines->data, &lines->failure);
    return lines->last == INPUT_ITEM;
}

/* Reads until a delimiter is found, at `searched`, or the line is too long to matter. */
static bool find_end(struct lines *lines)
{
    do {
        lines->searched += span_find(span_skip(unread(lines), lines->searched), lines->delimiter);
        if (lines->searched < unread(lines).size || lines->searched > lines->limit)
            return true;
    } while (read_more(lines));
    return lines->last == INPUT_END && lines->searched > 0;
}

enum input_status lines_next(struct lines *lines, struct span *line, struct error *error)
{
    if (!find_end(lines)) {
        if (lines->last == INPUT_ERROR)
            *error = lines->failure;
        return lines->last;
    }
    lines->number++;
    if (lines->searched > lines->limit) {
        error_input(error, "the line is longer than the limit of %zu MiB", lines->limit >> 20);
        lines_error_at(lines, error);
        return INPUT_ERROR;
    }
    struct span rest = unread(lines);
    *line = (struct span){rest.data, lines->searched};
    lines->start += line->size + (line->size < rest.size);
    lines->searched = 0;
    return INPUT_ITEM;
}

/* Most lines are in the buffer already. */
static inline bool take_buffered(struct lines *lines, struct span *line)
{
    if (lines->start == lines->data.size || lines->searched)
        return false;
    const char *start = lines->data.data + lines->start;
    const char *end = memchr(start, lines->delimiter, lines->data.size - lines->start);
    if (!end || (size_t)(end - start) > lines->limit)
        return false;
    *line = (struct span){start, (size_t)(end - start)};
    lines->start += line->size + 1;
    lines->number++;
    return true;
}

enum input_status lines_await(struct lines *lines, struct span *line, struct error *error)
{
    if (take_buffered(lines, line))
        return INPUT_ITEM;
    enum input_status flow = INPUT_WAIT;
    while ((flow = lines_next(lines, line, error)) == INPUT_WAIT)
        file_wait(input_fd(lines->input), POLLIN, NEVER);
    return flow;
}

void lines_set_limit(struct lines *lines, size_t length)
{
    lines->limit = length;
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
