/* The options that made a trace, as they were typed. A result keeps them in `trace_options`. */
#pragma once

#include <jansson.h>

#include "base/options.h"

struct trace_options;

/* Has the entries of `list` from number `first` on note what they are given. --seed is left out, as
 * a result has a key for it. */
struct trace_options *trace_options_watch(struct options_list *list, size_t first);
void trace_options_destroy(struct trace_options *typed);

/* Adds `trace_options` to `result`, if any was given. */
void trace_options_stamp(const struct trace_options *typed, json_t *result);
