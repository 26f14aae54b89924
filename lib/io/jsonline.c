#include "io/jsonline.h"

#include "base/words.h"

void jsonline_free(struct jsonline *json)
{
    json_decref(json->decoded);
    json->decoded = NULL;
}

void jsonline_start(struct jsonline *json, struct span text)
{
    jsonline_free(json);
    json->at = text.data;
    json->end = text.data + text.size;
}

static enum jsonline_kind take_by_jansson(struct jsonline *json, struct span *value)
{
    json_error_t fault;
    json_t *parsed = json_loadb(json->at, (size_t)(json->end - json->at),
                                JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL |
                                    JSON_DECODE_INT_AS_REAL,
                                &fault);
    if (!parsed)
        return JSONLINE_BAD;
    *value = (struct span){json->at, json_is_null(parsed) ? 0 : (size_t)fault.position};
    json->at += fault.position;
    if (!json_is_string(parsed)) {
        json_decref(parsed);
        return value->size ? JSONLINE_OTHER : JSONLINE_TEXT;
    }
    *value = (struct span){json_string_value(parsed), json_string_length(parsed)};
    json->decoded = json->decoded ?: json_array();
    json_array_append_new(json->decoded, parsed);
    return JSONLINE_TEXT;
}

static inline bool is_of_number(char byte)
{
    return (byte >= '0' && byte <= '9') || byte == '.' || byte == '-' || byte == '+' ||
           byte == 'e' || byte == 'E';
}

enum jsonline_kind jsonline_take_value(struct jsonline *json, struct span *value)
{
    char first = jsonline_peek(json);
    const char *start = json->at + (first == '"');
    const char *at = start;
    if (first == '"') {
        while (at < json->end && *at != '"' && *at != '\\')
            at++;
        if (at == json->end || *at != '"')
            return take_by_jansson(json, value);
    } else if (first == '-' || (first >= '0' && first <= '9')) {
        while (at < json->end && is_of_number(*at))
            at++;
    } else {
        return take_by_jansson(json, value);
    }
    *value = (struct span){start, (size_t)(at - start)};
    json->at = at + (first == '"');
    return JSONLINE_TEXT;
}

bool jsonline_take_list(struct jsonline *json, struct buf *words)
{
    if (!jsonline_take(json, '['))
        return false;
    if (jsonline_take(json, ']'))
        return true;
    do {
        struct span item;
        if (jsonline_take_value(json, &item) != JSONLINE_TEXT)
            return false;
        if (item.size)
            words_add(words, item);
    } while (jsonline_take(json, ','));
    return jsonline_take(json, ']');
}
