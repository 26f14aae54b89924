/* Byte strings. A span borrows its bytes, and a buffer owns them and grows. Both start as {0}. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    const char *data;
    size_t size;
};

/* The arguments for "%.*s" in a message, which quotes only the start of a long text. */
#define SPAN_BRIEF(span) ((span).size < 100 ? (int)(span).size : 100), (span).data

struct span span_of(const char *text);
struct span span_skip(struct span span, size_t count);
bool span_starts_with(struct span span, const char *prefix);
bool span_is(struct span span, const char *text);
bool span_equal(struct span a, struct span b);

/* These return the offset of the first or last `byte`, or of the first `text`, or span.size if
 * there is none. */
size_t span_find(struct span span, char byte);
size_t span_find_last(struct span span, char byte);
size_t span_search(struct span span, const char *text);

/* Takes the piece before the next `delimiter` off `rest`. Returns false once `rest` is empty. */
bool span_split(struct span *rest, char delimiter, struct span *piece);

struct buf {
    char *data;
    size_t size;
    size_t capacity;
};

/* Frees the bytes and leaves an empty buffer. */
void buf_free(struct buf *buf);

/* Returns room for `count` bytes after the end. The caller adds what it writes to `size`. */
char *buf_reserve(struct buf *buf, size_t count);

void buf_add(struct buf *buf, struct span bytes);
void buf_add_text(struct buf *buf, const char *text);
void buf_add_byte(struct buf *buf, char byte);
void buf_add_number(struct buf *buf, uint64_t number); /* in decimal, faster than buf_printf() */
void buf_printf(struct buf *buf, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Removes `count` bytes from the front. */
void buf_drop(struct buf *buf, size_t count);

/* These return the contents, which are valid until the buffer changes. buf_text() adds a NUL. */
struct span buf_span(const struct buf *buf);
char *buf_text(struct buf *buf);
