/* Our own format, as JSON Lines. */
#include <string.h>

#include "base/scan.h"
#include "base/words.h"
#include "io/json_lines.h"
#include "io/jsonline.h"
#include "trace/formats/native.h"

static const char not_json[] = "the line is not one JSON object";

struct parser {
    struct jsonline json;
    struct native native;
    unsigned seen;      /* a bit for each key */
    struct span format; /* which only other documents state */
};

static bool recognise(const struct reader *reader)
{
    struct span text = reader->text;
    return json_lines_opens(text) || (scan_text(&text, "{") && scan_text(&text, "\""));
}

static enum row_key find_key_in_any_case(struct span name)
{
    enum row_key key = 0;
    while (key < ROW_KEY_COUNT && !csv_is_called(name, span_of(row_keys[key].data)))
        key++;
    return key;
}

static enum row_key find_key(struct span name)
{
    enum row_key key = 0;
    while (key < ROW_KEY_COUNT && (row_keys[key].size != name.size ||
                                   memcmp(row_keys[key].data, name.data, name.size) != 0))
        key++;
    return key < ROW_KEY_COUNT ? key : find_key_in_any_case(name);
}

/* These return what is wrong with the line, or NULL. */
static const char *take_member(struct parser *parser)
{
    struct jsonline *json = &parser->json;
    struct native *native = &parser->native;
    struct span name;
    if (jsonline_peek(json) != '"' || !jsonline_take_value(json, &name) ||
        !jsonline_take(json, ':'))
        return not_json;
    enum row_key key = find_key(name);
    if (key < ROW_KEY_COUNT && parser->seen & 1U << key)
        return "a key occurs twice";
    parser->seen |= 1U << key;
    if ((key == ROW_PREFER || key == ROW_AFTER) && jsonline_peek(json) == '[')
        return jsonline_take_list(json, key == ROW_AFTER ? &native->after : &native->prefer)
                   ? NULL
                   : "`prefer` or `after` is not a list of names";

    struct span value;
    enum jsonline_kind kind = jsonline_take_value(json, &value);
    if (kind == JSONLINE_BAD)
        return not_json;
    if (key == ROW_KEY_COUNT)
        parser->format = span_is(name, "format") ? value : parser->format;
    else if (kind == JSONLINE_OTHER)
        return "a value is neither a string nor a number";
    else if (key == ROW_PREFER)
        native_split(&native->prefer, value);
    else if (key == ROW_AFTER && value.size)
        words_add(&native->after, value);
    else
        native->values[key] = value;
    return NULL;
}

static const char *take_object(struct parser *parser, struct span text)
{
    struct jsonline *json = &parser->json;
    for (unsigned seen = parser->seen & ~(1U << ROW_KEY_COUNT); seen; seen &= seen - 1)
        parser->native.values[__builtin_ctz(seen)].size = 0;
    parser->native.prefer.size = parser->native.after.size = parser->format.size = 0;
    parser->seen = 0;
    jsonline_start(json, text);
    if (!jsonline_take(json, '{'))
        return not_json;
    if (jsonline_peek(json) != '}') {
        do {
            const char *fault = take_member(parser);
            if (fault)
                return fault;
        } while (jsonline_take(json, ','));
    }
    return jsonline_take(json, '}') && !jsonline_peek(json) && json->at == json->end ? NULL
                                                                                     : not_json;
}

static inline void add_object(struct parser *parser, struct reader *reader)
{
    if (parser->format.size && !(parser->seen & 1U << ROW_SUBMIT))
        reader_fail(reader, "this is %.*s, which this version cannot read as a trace",
                    SPAN_BRIEF(parser->format));
    else
        native_add(&parser->native, reader);
}

/* For a line that is not just one good object. */
static void read_loosely(struct parser *parser, struct json_lines *seq, struct reader *reader)
{
    json_lines_feed(seq, reader->text);
    for (struct span object; !reader->failed && json_lines_next(seq, &object);) {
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
        if (!seq.open.objects && !take_object(&parser, reader->text))
            add_object(&parser, reader);
        else if (reader->text.data[0] != '#')
            read_loosely(&parser, &seq, reader);
    }
    if (seq.open.objects && seq.open.lists && !reader->failed)
        reader_fail(reader, "a list is never closed, and may hide the tasks that follow it");
    else if (json_lines_is_open(&seq))
        reader_skip(reader, "the JSON is cut short");
    json_lines_free(&seq);
    jsonline_free(&parser.json);
    native_free(&parser.native);
}

const struct reader_format format_jsonl = {"jsonl", recognise, read_all, {0}};
