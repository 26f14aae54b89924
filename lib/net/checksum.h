/* The Internet checksum of RFC 1071. Add the sums of a packet's parts as plain numbers, and then
 * fold the total once. */
#pragma once

#include <stdint.h>

#include "base/buf.h"

/* Folds a sum to 16 bits. Bytes that include their correct checksum give 0xffff. */
static inline uint16_t checksum_fold(uint64_t sum)
{
    uint32_t high = (uint32_t)(sum >> 32);
    uint32_t half = (uint32_t)sum + high;
    half += half < high;
    return (uint16_t)((half + (half << 16 | half >> 16)) >> 16);
}

/* Returns the value for the header's checksum field. */
static inline uint16_t checksum_finish(uint64_t sum)
{
    return (uint16_t)~checksum_fold(sum);
}

/* Returns the sum of the bytes as big-endian words. Only a packet's last part may have an odd
 * size. */
uint16_t checksum_of(struct span bytes);
