/* Putting values into a shell script, so that they arrive as they are, wherever they are put. */
#pragma once

#include "base/buf.h"

enum { QUOTING_DEPTH_MAX = 32 };

/* Where in its syntax a script has got to. Start from {0}. */
struct quoting {
    char closers[QUOTING_DEPTH_MAX]; /* what would end each open quote or bracket */
    size_t depth;
    char previous;
    const char *lost; /* why the place can no longer be told */
};

/* Follows more of the script's own text. */
void quoting_follow(struct quoting *quoting, struct span text);

/* NULL if a value can be put here safely. Otherwise says where "here" is. */
const char *quoting_hazard(const struct quoting *quoting);

/* The quote that is open here, or 0. */
char quoting_open_quote(const struct quoting *quoting);

/* Notes that a value was put here. */
void quoting_pass_value(struct quoting *quoting);

/* Appends `value`, for a place where `quote` is open. */
void quoting_write(struct buf *script, char quote, struct span value);
