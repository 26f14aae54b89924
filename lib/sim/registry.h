/* The registry of all schedulers that are linked into the program, in order of name. */
#pragma once

#include "sim/option.h"

struct scheduler;

/* SCHEDULER() calls this before main() starts. */
void registry_add(const struct scheduler *scheduler);

/* Returns NULL if `index` is beyond the last scheduler. */
const struct scheduler *registry_at(size_t index);
const struct scheduler *registry_find(const char *name, struct error *error);

/* Returns the names of the schedulers that pass `filter`, or of all if that is NULL, as in "a, b
 * and c". The caller frees the text. */
typedef bool registry_filter(const struct scheduler *scheduler, const void *context);
char *registry_names(registry_filter *filter, const void *context);

/* Returns whether the scheduler takes the option whose name is `context`, common or its own. */
registry_filter registry_has_option;

/* Returns every option once, and then NULL: the common ones, and those of each scheduler in turn.
 * The caller frees the array. */
const struct sim_option **registry_options(void);
