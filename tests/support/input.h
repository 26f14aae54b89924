/* Inputs made of bytes in memory, for the tests of lib/io. */
#pragma once

#include "io/source.h"

/* Returns a stream of which no read gives more than `step` bytes. */
struct input *input_in_pieces(struct span bytes, size_t step);

/* Starts `source` on a text, which messages call "test". */
void source_start_on(struct source *source, const char *text, struct error *error);
