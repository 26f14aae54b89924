/* A result, as trace-results(5) describes it, for people to read. */
#pragma once

#include <jansson.h>

#include "base/buf.h"

void summary_write(struct buf *out, const json_t *result);
