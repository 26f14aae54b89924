/* Reads SNDlib's native text format: one network, or several files that were joined. */
#pragma once

#include "ocs/read/builder.h"

/* Whether a line is the first of such a file. */
bool sndlib_native_is_start(struct span line);

/* Reads from the current line of the builder's source to the end. */
bool sndlib_native_read(struct builder *builder);
