/* Splits JSON Lines into the text of each object. It also accepts objects that are spread over
 * several lines or gathered in an array. It does not parse an object, so the caller must detect
 * syntax errors within one. */
#pragma once

#include "io/json_scan.h"

/* Start from {.limit = ...}. */
struct json_lines {
    size_t limit;      /* an object that grows longer is given as it is */
    struct span rest;  /* of the line */
    struct buf object; /* so far */
    struct json_nesting open;
    bool in_array;
};

void json_lines_free(struct json_lines *seq);

/* Whether `line` starts an array of objects, or is the brace that starts a spread object. */
bool json_lines_opens(struct span line);

/* Whether an object or the array is unfinished. */
static inline bool json_lines_is_open(const struct json_lines *seq)
{
    return seq->open.objects || seq->in_array;
}

/* Feed a line, and then take objects until there is none. Each is valid until the next call. */
void json_lines_feed(struct json_lines *seq, struct span line);
bool json_lines_next(struct json_lines *seq, struct span *object);

/* Fails if the text may not end here. */
bool json_lines_finish(const struct json_lines *seq, struct error *error);
