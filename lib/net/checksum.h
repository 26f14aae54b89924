/* The Internet checksum of RFC 1071. A sum is a number: add parts, and then fold once. */
#pragma once

#include <stdint.h>

#include "base/buf.h"

/* To 16 bits. Bytes that include their correct checksum give 0xffff. */
static inline uint16_t checksum_fold(uint64_t sum)
{
    uint32_t high = (uint32_t)(sum >> 32);
    uint32_t half = (uint32_t)sum + high;
    half += half < high;
    return (uint16_t)((half + (half << 16 | half >> 16)) >> 16);
}

/* What goes in the header. */
static inline uint16_t checksum_finish(uint64_t sum)
{
    return (uint16_t)~checksum_fold(sum);
}

/* Of big-endian words. Only the last part of a sum may have an odd size. */
uint16_t checksum_of(struct span bytes);
