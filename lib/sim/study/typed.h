/* The options that made a trace, as they were typed. A result keeps them in `trace_options`. */
#pragma once

#include <jansson.h>

#include "base/options.h"

struct typed;

/* Has the entries of `list` from number `first` on note what they are given. --seed is left out, as
 * a result has a key for it. */
struct typed *typed_watch(struct options_list *list, size_t first);
void typed_destroy(struct typed *typed);

/* Adds `trace_options` to `result`, if any was given. */
void typed_stamp(const struct typed *typed, json_t *result);
