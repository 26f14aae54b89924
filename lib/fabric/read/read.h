/* Fabrics from files, whose format is told by their content. */
#pragma once

#include "fabric/fabric.h"

/* "-" is stdin. Every host that is up takes part. */
struct fabric *fabric_read(const char *path, error_warner *warn, struct error *error);

/* The same, for a text that messages call `name`. */
struct fabric *fabric_parse(struct span text, const char *name, error_warner *warn,
                            struct error *error);
