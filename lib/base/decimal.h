/* Parses and writes the decimal numbers of data files, such as 12, -0.5 and 1.5e-3, without the
 * rounding of a double. Each parser reads all of `text`, which need not end with a NUL, and returns
 * false if it is no number. */
#pragma once

#include "base/buf.h"

/* Reads the number times 10^`scale`, rounded: a scale of 9 turns seconds into exact nanoseconds. It
 * also fails if the result does not fit. */
bool decimal_parse(struct span text, int scale, int64_t *value);

/* The fast path, for a number that has only digits and a point and needs no rounding. Reads one at
 * `at`, and returns its end, or NULL if decimal_parse() must decide. */
const char *decimal_take_plain(const char *at, const char *end, int scale, int64_t *value);

/* Also fails if the number has a fraction. */
bool decimal_parse_whole(struct span text, int64_t *value);

/* Also fails if the number is beyond the range of a double. */
bool decimal_parse_real(struct span text, double *value);

/* Appends `value` over 10^`scale`, with no needless zero. `scale` is from 0 to 18. */
void decimal_write(struct buf *out, int64_t value, int scale);

/* Appends a finite number, so that it reads back the same. */
void decimal_write_real(struct buf *out, double value);
