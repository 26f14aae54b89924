#include "io/json_lines.h"

#include "base/scan.h"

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
    seq->rest = scan_trim(line);
}

/* Skips the brackets and commas between objects. */
static void skip_between(struct json_lines *seq)
{
    if (!seq->in_array && json_lines_opens(seq->rest))
        seq->in_array = scan_text(&seq->rest, "[");
    if (seq->in_array && !scan_text(&seq->rest, ","))
        seq->in_array = !scan_text(&seq->rest, "]");
    scan_blanks(&seq->rest);
}

/* Moves the line into the object, up to the object's end. Returns true if the object is whole. */
static bool gather(struct json_lines *seq)
{
    struct json_scan scan = {0};
    json_scan_start(&scan, seq->rest);
    struct span piece = json_scan_nested(&scan, &seq->open);
    buf_add(&seq->object, piece);
    seq->rest = span_skip(seq->rest, piece.size);
    if (seq->open.objects)
        buf_add_byte(&seq->object, '\t'); /* white space that no string may hold */
    return !seq->open.objects;
}

/* An object that was cut off must not swallow those that follow. Outside a list, a brace within it
 * could only follow a colon. */
static bool is_cut_off(const struct json_lines *seq)
{
    struct span so_far = scan_trim(buf_span(&seq->object));
    return seq->open.objects && !seq->open.lists && seq->rest.data[0] == '{' &&
           so_far.data[so_far.size - 1] != ':';
}

bool json_lines_next(struct json_lines *seq, struct span *object)
{
    if (!seq->open.objects) {
        seq->object.size = 0;
        skip_between(seq);
    }
    if (!seq->rest.size)
        return false;
    if (!seq->open.objects &&
        !(seq->rest.data[0] == '{' && (seq->in_array || seq->rest.size == 1))) {
        *object = seq->rest;
        seq->rest.size = 0;
        return true;
    }
    if (!is_cut_off(seq) && !gather(seq) && seq->object.size <= seq->limit)
        return false;
    seq->open = (struct json_nesting){0};
    *object = buf_span(&seq->object);
    return true;
}

bool json_lines_finish(const struct json_lines *seq, struct error *error)
{
    return !json_lines_is_open(seq) ||
           error_input(error, "the JSON is cut short: %s is never closed",
                       seq->open.objects ? "an object" : "the array");
}
