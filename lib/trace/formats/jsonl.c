/* The native trace format, as JSON Lines. */
#include <string.h>

#include "base/words.h"
#include "io/json_lines.h"
#include "trace/formats/native.h"

static const char not_json[] = "the line is not one JSON object";

struct parser {
    struct json_scan json;
    struct native native;
    unsigned seen;      /* a bit for each key */
    struct span format; /* the value of "format", which only other documents have */
};

static bool recognise(struct reader *reader)
{
    return !reader->has_results && !reader->has_workload && reader_opens_json(reader);
}

static enum row_key find_key(struct span name)
{
    for (enum row_key key = 0; key < ROW_KEY_COUNT; key++)
        if (row_keys[key].size == name.size && !memcmp(row_keys[key].data, name.data, name.size))
            return key;
    enum row_key key = 0;
    while (key < ROW_KEY_COUNT && !csv_is_called(name, row_keys[key]))
        key++;
    return key;
}

static bool take_truth(struct json_scan *json, struct span *value)
{
    char first = json_scan_peek(json);
    *value = span_of(first == 't' ? "true" : "false");
    return (first == 't' || first == 'f') && json_scan_skip(json);
}

/* This and take_object() return what is wrong with the text, or NULL. */
static const char *take_member(struct parser *parser)
{
    struct json_scan *json = &parser->json;
    struct native *native = &parser->native;
    struct span name, value;
    if (json_scan_peek(json) != '"' || !json_scan_text(json, &name) || !json_scan_take(json, ':'))
        return not_json;
    enum row_key key = find_key(name);
    if (key == ROW_KEY_COUNT) {
        bool is_text = span_is(name, "format") && json_scan_text(json, &parser->format);
        return is_text || json_scan_skip(json) ? NULL : not_json;
    }
    if (parser->seen & 1U << key)
        return "a key occurs twice";
    parser->seen |= 1U << key;
    if ((key == ROW_PREFER || key == ROW_AFTER) && json_scan_peek(json) == '[')
        return json_scan_words(json, key == ROW_AFTER ? &native->after : &native->prefer)
                   ? NULL
                   : "`prefer` or `after` is not a list of names";
    if (!json_scan_text(json, &value) && !(key == ROW_EXCLUSIVE && take_truth(json, &value)))
        return json_scan_skip(json) ? "a value is neither a string nor a number" : not_json;
    if (key == ROW_PREFER)
        native_split(&native->prefer, value);
    else if (key == ROW_AFTER && value.size)
        words_add(&native->after, value);
    else
        native->values[key] = value;
    return NULL;
}

static const char *take_object(struct parser *parser, struct span text)
{
    struct json_scan *json = &parser->json;
    for (unsigned seen = parser->seen; seen; seen &= seen - 1)
        parser->native.values[__builtin_ctz(seen)].size = 0;
    parser->native.prefer.size = parser->native.after.size = parser->format.size = 0;
    parser->seen = 0;
    json_scan_start(json, text);
    if (!json_scan_take(json, '{'))
        return not_json;
    if (json_scan_peek(json) != '}') {
        do {
            const char *fault = take_member(parser);
            if (fault)
                return fault;
        } while (json_scan_take(json, ','));
    }
    return json_scan_take(json, '}') && (json->at == json->end || json_scan_is_at_end(json))
               ? NULL
               : not_json;
}

static inline void add_object(struct parser *parser, struct reader *reader)
{
    if (parser->format.size && !(parser->seen & 1U << ROW_SUBMIT))
        source_fail(&reader->source, "this is %.*s, which this version cannot read as a trace",
                    SPAN_BRIEF(parser->format));
    else
        native_add(&parser->native, reader);
}

/* Reads a line that is not one valid object: a part of one, several in an array, or a damaged one.
 */
static void read_spread_objects(struct parser *parser, struct json_lines *seq,
                                struct reader *reader)
{
    json_lines_feed(seq, reader->source.text);
    for (struct span object; !reader->source.failed && json_lines_next(seq, &object);) {
        const char *fault = take_object(parser, object);
        if (fault)
            reader_skip(reader, fault);
        else
            add_object(parser, reader);
    }
}

static void read_all(struct reader *reader)
{
    struct parser parser = {0};
    struct json_lines seq = {.limit = LINES_LENGTH_MAX};
    while (reader_next_line(reader)) {
        if (!seq.open.objects && !take_object(&parser, reader->source.text))
            add_object(&parser, reader);
        else
            read_spread_objects(&parser, &seq, reader);
    }
    if (seq.open.objects && seq.open.lists && !reader->source.failed)
        source_fail(&reader->source,
                    "a list is never closed, and may hide the tasks that follow it");
    else if (json_lines_is_open(&seq))
        reader_skip(reader, "the JSON is cut short");
    json_lines_free(&seq);
    json_scan_free(&parser.json);
    native_free(&parser.native);
}

const struct reader_format format_jsonl = {"jsonl", "objects with submit_s and duration_s",
                                           recognise, read_all, .has_header = false};
