/* The schedulers that have enrolled, in order of name. */
#pragma once

#include "sim/frame.h"

/* NULL follows the last. */
const struct scheduler *roll_at(size_t index);

const struct scheduler *roll_find(const char *name, struct error *error);

/* The names of those with all these abilities, as in "a, b and c". The caller frees it. */
char *roll_names(enum scheduler_ability abilities);
