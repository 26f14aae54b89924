/* Reads a trace in the format of the coflow benchmark: a line `ports count`, and then for each
 * coflow a line `id arrival_ms M mapper... R reducer:megabytes...`. */
#pragma once

#include "ocs/read/builder.h"

/* The current row of the builder's table must be the first line. */
bool coflow_read(struct builder *builder);
