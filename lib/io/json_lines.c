#include "io/json_lines.h"

#include "base/scan.h"
#include "io/lines.h"
#include "io/text.h"

void json_lines_free(struct json_lines *seq)
{
    buf_free(&seq->object);
}

bool json_lines_opens(struct span line)
{
    line = scan_trim(line);
    return span_is(line, "{") || (scan_text(&line, "[") && (!line.size || scan_text(&line, "{")));
}

void json_lines_feed(struct json_lines *seq, struct span line)
{
    seq->rest = scan_trim(text_bare_line(line));
}

/* Passes the brackets and commas between objects. */
static void skip_between(struct json_lines *seq)
{
    if (!seq->in_array && json_lines_opens(seq->rest))
        seq->in_array = scan_text(&seq->rest, "[");
    if (seq->in_array && !scan_text(&seq->rest, ","))
        seq->in_array = !scan_text(&seq->rest, "]");
    scan_blanks(&seq->rest);
}

/* Moves the line to the object, as far as that goes. True if it is then whole. */
static bool gather(struct json_lines *seq)
{
    struct span rest = seq->rest;
    size_t size = 0;
    bool quoted = false;
    do {
        char byte = rest.data[size++];
        if (quoted && byte == '\\' && size < rest.size)
            size++;
        quoted ^= byte == '"';
        seq->depth += !quoted && byte == '{';
        seq->depth -= !quoted && byte == '}';
        seq->lists += !quoted && byte == '[';
        seq->lists -= !quoted && byte == ']' && seq->lists;
    } while (seq->depth && size < rest.size);
    buf_add(&seq->object, (struct span){rest.data, size});
    seq->rest = span_skip(rest, size);
    if (seq->depth)
        buf_add_byte(&seq->object, '\t'); /* a blank, but none that a string may hold */
    return !seq->depth;
}

/* An object that was cut off must not swallow those that follow. Outside a list, a brace within it
 * could only follow a colon. */
static bool is_cut_off(const struct json_lines *seq)
{
    struct span so_far = scan_trim(buf_span(&seq->object));
    return seq->depth && !seq->lists && seq->rest.data[0] == '{' &&
           so_far.data[so_far.size - 1] != ':';
}

bool json_lines_next(struct json_lines *seq, struct span *object)
{
    if (!seq->depth) {
        seq->object.size = 0;
        skip_between(seq);
    }
    if (!seq->rest.size)
        return false;
    if (!seq->depth && !(seq->rest.data[0] == '{' && (seq->in_array || seq->rest.size == 1))) {
        *object = seq->rest;
        seq->rest.size = 0;
        return true;
    }
    if (!is_cut_off(seq) && !gather(seq) && seq->object.size <= seq->limit)
        return false;
    seq->depth = seq->lists = 0;
    *object = buf_span(&seq->object);
    return true;
}

bool json_lines_finish(const struct json_lines *seq, struct error *error)
{
    return !json_lines_is_open(seq) ||
           error_input(error, "the JSON is cut short: %s is never closed",
                       seq->depth ? "an object" : "the array");
}

/* Takes lines up to the first that is no title. */
static enum input_status skip_titles(struct lines *lines, struct span *line, struct error *error)
{
    size_t titles = 0;
    enum input_status flow = INPUT_ITEM;
    while ((flow = lines_await(lines, line, error)) == INPUT_ITEM && text_is_above_json(*line))
        if (scan_trim(*line).size && titles++ == TEXT_TITLES_MAX)
            break;
    if (flow != INPUT_END || !titles)
        return flow;
    error_input(error, "%s: no line holds a JSON object", input_name(lines_input(lines)));
    return INPUT_ERROR;
}

bool json_lines_read(const char *path, size_t limit, json_lines_taker *take, void *context,
                     struct error *error)
{
    struct lines *lines = lines_open_text(path, error);
    if (!lines)
        return false;
    lines_set_limit(lines, limit);
    struct json_lines seq = {.limit = limit};
    struct span line;
    bool valid = true;
    enum input_status flow = skip_titles(lines, &line, error);
    while (valid && flow == INPUT_ITEM) {
        json_lines_feed(&seq, line);
        for (struct span object; valid && json_lines_next(&seq, &object);)
            valid = take(context, object, error);
        if (valid)
            flow = lines_await(lines, &line, error);
    }
    valid = flow != INPUT_ERROR &&
            ((valid && json_lines_finish(&seq, error)) || lines_error_at(lines, error));
    json_lines_free(&seq);
    lines_close(lines);
    return valid;
}
