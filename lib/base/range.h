/* Expands the ranges of options into their values: 1:8, 10:100:10, 0:1ms:250us, 1:1024:x2. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Reads a number, or a duration as seconds. */
bool range_parse_amount(const char *text, double *value);

/* Adds each value to the list `words`, in the unit of the range's end. */
bool range_expand(struct span range, struct buf *words, struct error *error);

/* The same for values and ranges with commas between them. */
bool range_expand_list(struct span list, struct buf *words, struct error *error);
