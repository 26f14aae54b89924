/* Writes a result as tables, for people to read. */
#pragma once

#include "base/buf.h"
#include "sim/result.h"

void summary_write(struct buf *out, const struct result *result);
