/* Draws the fabric of a valid plan as SVG: a row of switches for each level, and each cable in a
 * colour for its load. */
#pragma once

#include "a2a/plan.h"

void svg_export(struct buf *out, const struct plan *plan, const struct fabric *fabric);
