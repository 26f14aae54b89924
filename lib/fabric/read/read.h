/* Reads a fabric from a file. The first line that some format recognises decides the format, and
 * the lines above it, such as a title or a shell's prompt, are skipped. See a2a-formats(5). */
#pragma once

#include "fabric/fabric.h"

/* Reads `path`, where "-" is stdin. Every host that is up takes part. Returns NULL on failure. */
struct fabric *fabric_read(const char *path, error_warner *warn, struct error *error);
