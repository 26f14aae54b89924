/* Translates a compiled P4 program into C, an instruction at a time. */
#pragma once

#include "switch/engine/spec.h"

/* Appends the source of `native_program`, which native.h declares. Refuses an unknown instruction
 * or name, and gives its line. */
bool translate_spec(const struct spec *spec, struct buf *out, struct error *error);
