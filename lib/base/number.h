/* Parses the numbers, sizes and durations of options, with their units. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Reads all of `text` as a decimal whole number from `min` to `max`. */
bool number_parse(const char *text, uint64_t min, uint64_t max, uint64_t *value,
                  struct error *error);

/* Reads a number from 0 to 10^18, such as 0.5, 1e6, 80%, 500k, 2.3M or 4.7G. */
bool number_parse_real(const char *text, double *value, struct error *error);

/* Reads a size such as 1500, 64KB (of 1,000) or 64KiB, into bytes. */
bool number_parse_size(const char *text, uint64_t *bytes, struct error *error);

/* Reads an amount of memory, which is a size, or is written as for Slurm: 4G is 4GiB. */
bool number_parse_memory(const char *text, uint64_t *bytes, struct error *error);

/* Reads a duration such as 250us, 1.5ms or 2m, into nanoseconds. A bare number is seconds. */
bool number_parse_duration(const char *text, int64_t *ns, struct error *error);

/* Returns the greatest common divisor. That of a number and 0 is the number. */
static inline uint32_t number_common_divisor(uint32_t a, uint32_t b)
{
    return b ? number_common_divisor(b, a % b) : a;
}
