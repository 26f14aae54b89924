/* A comparison from contest.h, for people. Each function appends to `out`. */
#pragma once

#include <jansson.h>

#include "base/buf.h"

void standings_write(struct buf *out, const json_t *comparison);

/* As SVG: each figure over the day's length, or over the algorithms if there is only one day. */
void standings_draw(struct buf *out, const json_t *comparison);
