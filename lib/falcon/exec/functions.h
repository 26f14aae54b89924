/* The table of the functions that an executor can run: the built-in ones, and those of its
 * plug-ins. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/idmap.h"
#include "falcon/falcon.h"

/* Adds the built-in functions, and those of each of `paths`, a list of words, to an empty map. A
 * plug-in stays loaded until the program ends. */
bool functions_load(struct idmap *functions, struct span paths, struct error *error);

/* Returns the function whose call_function_id() is `id`, or NULL. */
const struct falcon_function *functions_find(const struct idmap *functions, uint64_t id);

bool functions_is_built_in(const struct falcon_function *function);

/* Returns whether this is `sleep`, whose `run` only checks the argument. A timer does the
 * waiting. */
bool functions_is_sleep(const struct falcon_function *function);

/* Returns whether this is `sleep` with a valid argument, and then sets `*ns`. */
bool functions_get_sleep(const struct falcon_function *function, const char *argument, int64_t *ns);
