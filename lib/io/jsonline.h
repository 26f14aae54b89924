/* Takes a line of JSON apart where it lies. Numbers stay text, as a double would lose nanoseconds.
 * What is rare, such as an escape or a nested value, is left to jansson. */
#pragma once

#include <jansson.h>

#include "base/buf.h"

/* Start from {0}. */
struct jsonline {
    const char *at;
    const char *end;
    json_t *decoded; /* strings that had escapes */
};

enum jsonline_kind {
    JSONLINE_BAD,
    JSONLINE_TEXT,  /* a string's contents, a number, or nothing for null */
    JSONLINE_OTHER, /* a list, an object or a truth value, as it is written */
};

void jsonline_free(struct jsonline *json);

/* Ends the life of the values that were taken before. */
void jsonline_start(struct jsonline *json, struct span text);

/* Skips blanks. Returns the next byte, or 0 at the end. */
static inline char jsonline_peek(struct jsonline *json)
{
    while (json->at < json->end && (*json->at == ' ' || *json->at == '\t'))
        json->at++;
    return json->at < json->end ? *json->at : (char)0;
}

/* Takes `mark`, if that is next. */
static inline bool jsonline_take(struct jsonline *json, char mark)
{
    bool is_next = jsonline_peek(json) == mark;
    json->at += is_next;
    return is_next;
}

enum jsonline_kind jsonline_take_value(struct jsonline *json, struct span *value);

/* Takes a list of strings and numbers, and adds them to `words`. */
bool jsonline_take_list(struct jsonline *json, struct buf *words);
