#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/mem.h"

struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

struct span span_skip(struct span span, size_t count)
{
    return count < span.size ? (struct span){span.data + count, span.size - count} : span_of("");
}

bool span_starts_with(struct span span, const char *prefix)
{
    size_t size = strlen(prefix);
    return span.size >= size && memcmp(span.data, prefix, size) == 0;
}

bool span_is(struct span span, const char *text)
{
    return span.size == strlen(text) && span_starts_with(span, text);
}

bool span_equal(struct span a, struct span b)
{
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

size_t span_search(struct span span, const char *text)
{
    const char *found = span.size ? memmem(span.data, span.size, text, strlen(text)) : NULL;
    return found ? (size_t)(found - span.data) : span.size;
}

size_t span_find(struct span span, char byte)
{
    const char *found = span.size ? memchr(span.data, byte, span.size) : NULL;
    return found ? (size_t)(found - span.data) : span.size;
}

size_t span_find_last(struct span span, char byte)
{
    const char *found = span.size ? memrchr(span.data, byte, span.size) : NULL;
    return found ? (size_t)(found - span.data) : span.size;
}

bool span_split(struct span *rest, char delimiter, struct span *piece)
{
    if (rest->size == 0)
        return false;
    *piece = (struct span){rest->data, span_find(*rest, delimiter)};
    *rest = span_skip(*rest, piece->size + 1);
    return true;
}

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}

char *buf_reserve(struct buf *buf, size_t count)
{
    size_t needed = buf->size + count;
    if (needed > buf->capacity || !buf->data) {
        buf->capacity = needed > 2 * buf->capacity ? needed : 2 * buf->capacity;
        buf->data = mem_resize(buf->data, buf->capacity, 1);
    }
    return buf->data + buf->size;
}

void buf_add(struct buf *buf, struct span bytes)
{
    if (bytes.size == 0)
        return;
    memcpy(buf_reserve(buf, bytes.size), bytes.data, bytes.size);
    buf->size += bytes.size;
}

void buf_add_text(struct buf *buf, const char *text)
{
    buf_add(buf, span_of(text));
}

void buf_add_byte(struct buf *buf, char byte)
{
    *buf_reserve(buf, 1) = byte;
    buf->size++;
}

void buf_add_number(struct buf *buf, uint64_t number)
{
    char digits[20];
    size_t start = sizeof digits;
    do
        digits[--start] = (char)('0' + number % 10);
    while (number /= 10);
    buf_add(buf, (struct span){digits + start, sizeof digits - start});
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args);
    va_end(args);
    va_start(args, format);
    vsnprintf(buf_reserve(buf, size + 1), size + 1, format, args);
    va_end(args);
    buf->size += size;
}

void buf_drop(struct buf *buf, size_t count)
{
    buf->size -= count;
    if (count && buf->size)
        memmove(buf->data, buf->data + count, buf->size);
}

struct span buf_span(const struct buf *buf)
{
    return (struct span){buf->data ? buf->data : "", buf->size};
}

char *buf_text(struct buf *buf)
{
    *buf_reserve(buf, 1) = '\0';
    return buf->data;
}
