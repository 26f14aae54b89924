/* The options that made a trace, as they were typed. A result keeps them in `trace_options`. */
#pragma once

#include "base/options.h"
#include "sim/result.h"

struct trace_options;

/* Has the entries of `list` from number `first` on note what they are given. --seed is left out, as
 * a result has a key for it. */
struct trace_options *trace_options_watch(struct options_list *list, size_t first);
void trace_options_destroy(struct trace_options *typed);

/* Returns the options that were given. The caller frees the list. */
struct result_values trace_options_given(const struct trace_options *typed);
