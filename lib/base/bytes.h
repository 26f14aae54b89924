/* Reads and writes big-endian integers of 1 to 8 bytes, at any alignment. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t bytes_get(const void *at, size_t width)
{
    uint64_t word = 0;
    memcpy(&word, at, width);
    return be64toh(word) >> (64 - 8 * width);
}

static inline void bytes_put(void *at, size_t width, uint64_t value)
{
    uint64_t word = htobe64(value << (64 - 8 * width));
    memcpy(at, &word, width);
}
