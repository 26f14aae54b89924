/* The JSON scanner: a pull parser that builds no tree, for input that is large or must be read
 * fast. Numbers stay text, since a double would lose nanoseconds. Escapes are left to jansson. */
#pragma once

#include <jansson.h>

#include "io/source.h"

enum { JSON_SCAN_DEPTH_MAX = 64 };

/* Start from {0} and call json_scan_start() to scan one piece of text. Start from {.source = ...}
 * to scan a file, however it is broken into lines; a fault then also fails the source. */
struct json_scan {
    const char *at;
    const char *end;
    struct source *source;
    unsigned depth;
    struct buf key;
    json_t *decoded; /* strings that had escapes */
};

void json_scan_free(struct json_scan *scan);
void json_scan_start(struct json_scan *scan, struct span text);

/* Skips the lines of `source` above the JSON. Returns false if there is none. The source has then
 * failed, unless it holds only blank lines and comments. */
bool json_scan_find_start(struct source *source);

/* Skips blanks, and moves to the next line if it must. Returns the next byte, or 0 at the end. */
char json_scan_peek_slowly(struct json_scan *scan);
static inline char json_scan_peek(struct json_scan *scan)
{
    if (scan->at<scan->end && * scan->at> ' ')
        return *scan->at;
    return json_scan_peek_slowly(scan);
}

/* Takes `mark` if it is next. */
static inline bool json_scan_take(struct json_scan *scan, char mark)
{
    if (json_scan_peek(scan) != mark)
        return false;
    scan->at++;
    return true;
}

/* Whether only blanks are left. */
static inline bool json_scan_is_at_end(struct json_scan *scan)
{
    return !json_scan_peek(scan) && scan->at == scan->end;
}

/* Fails the source, if there is one, with "expected `what`". Returns false. */
bool json_scan_expected(struct json_scan *scan, const char *what);

/* Takes a string or a number, or null as empty text. The text is valid until the scanner moves to
 * another line. Any other value is a fault, and is not taken. */
bool json_scan_text(struct json_scan *scan, struct span *text);

/* Takes a list of strings and numbers, and adds those that are not empty to `words`. */
bool json_scan_words(struct json_scan *scan, struct buf *words);

/* What stands in `values` for an item that is no integer of at most nine digits. */
#define JSON_SCAN_NO_INTEGER INT32_MIN

/* Room for a list of integers. The caller sets `values` and `capacity`. */
struct json_integers {
    int32_t *values;
    size_t capacity, count;
};

/* Takes a list of integers, several times as fast as json_scan_list() can. A list that is longer
 * than the capacity is a fault. */
bool json_scan_integers(struct json_scan *scan, struct json_integers *list);

/* These take a list or an object, and call a function that must take each value in it. A key is
 * valid until the next one is scanned. */
typedef bool json_scan_item_reader(struct json_scan *scan, void *context);
typedef bool json_scan_member_reader(struct json_scan *scan, struct span key, void *context);
bool json_scan_list(struct json_scan *scan, json_scan_item_reader *read, void *context);
bool json_scan_object(struct json_scan *scan, json_scan_member_reader *read, void *context);

/* Takes the items of a list whose opening bracket has been taken, and then `closer`. */
bool json_scan_items(struct json_scan *scan, char closer, json_scan_item_reader *read,
                     void *context);

/* Takes any value, and only checks its syntax. */
bool json_scan_skip(struct json_scan *scan);

/* Takes any value of at most `limit` bytes from a source, and returns its tree or NULL. A tree may
 * hold 8,000,000 values, each of which takes up to 160 bytes in jansson. */
json_t *json_scan_tree(struct json_scan *scan, size_t limit);

/* The objects and lists that are open at some point of a text. Start from {0}. */
struct json_nesting {
    size_t objects, lists;
};

/* Takes the text up to the bracket that leaves nothing open, or else to the end of the line, and
 * returns it. It checks no syntax. */
struct span json_scan_nested(struct json_scan *scan, struct json_nesting *nesting);
