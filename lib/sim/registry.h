/* The schedulers that have enrolled, in order of name. */
#pragma once

#include "sim/scheduler.h"

/* NULL follows the last. */
const struct scheduler *registry_at(size_t index);

const struct scheduler *registry_find(const char *name, struct error *error);

/* The names of those with all these abilities, as in "a, b and c". The caller frees it. */
char *registry_names(enum scheduler_ability abilities);
