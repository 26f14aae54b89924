/* The registry of all schedulers that are linked into the program, in order of name. */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct scheduler;

/* SCHEDULER() calls this before main() starts. */
void registry_add(const struct scheduler *scheduler);

/* Returns NULL if `index` is beyond the last scheduler. */
const struct scheduler *registry_at(size_t index);
const struct scheduler *registry_find(const char *name, struct error *error);

/* Returns the names of the schedulers with all these abilities, as in "a, b and c". The caller
 * frees the text. */
char *registry_names(unsigned abilities);
