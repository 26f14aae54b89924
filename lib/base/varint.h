/* Variable-length integers (LEB128): seven bits in each byte, the lowest first. They are only for a
 * program's own temporary data, since reading checks nothing. */
#pragma once

#include <stdint.h>

enum { VARINT_SIZE_MAX = 10 };

/* Returns the end of what it wrote. */
static inline char *varint_put(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at = (char)value;
    return at + 1;
}

/* Moves `*at` past the number. */
static inline uint64_t varint_take(const char **at)
{
    const uint8_t *byte = (const uint8_t *)*at;
    uint64_t value = *byte & 0x7f;
    for (unsigned shift = 7; *byte++ & 0x80; shift += 7)
        value |= (uint64_t)(*byte & 0x7f) << shift;
    *at = (const char *)byte;
    return value;
}
