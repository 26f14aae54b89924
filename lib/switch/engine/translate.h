/* Translates a compiled P4 program into C, an instruction at a time. */
#pragma once

#include "switch/engine/spec.h"

/* Appends the source of `native_program`, which switch/native.h declares. An instruction or a name
 * that is not known is refused, with its line. */
bool translate_spec(const struct spec *spec, struct buf *out, struct error *error);
