/* Where a command's trace comes from: a file in any format, or the generator. */
#pragma once

#include "base/options.h"
#include "trace/trace.h"

struct trace_source;

/* Adds the options for reading and generating to `list`. --seed is among them. */
struct trace_source *trace_source_create(struct options_list *list);
void trace_source_destroy(struct trace_source *source);

uint64_t trace_source_seed(const struct trace_source *source);

/* Whether --tasks asks for a generated trace. */
bool trace_source_is_generated(const struct trace_source *source);

/* Opens the file `path`, or the generator if that is NULL. Exits if the usage is bad. Tells on
 * stderr of the rows that were left out. `paced` means that the caller will set the rate of
 * arrivals, so that --rate need not be given. */
struct trace *trace_source_open(const struct trace_source *source, const char *path, bool paced,
                                struct error *error);

/* For a command with one trace: the path among its operands, or NULL for the generator. Exits if
 * the usage is bad. */
const char *trace_source_path(const struct trace_source *source, char **operands);

/* Fails if writing `output`, which may be NULL, would replace `path` or a file of durations. */
bool trace_source_check_output(const struct trace_source *source, const char *path,
                               const char *output, struct error *error);

/* Warns of each reason in a counts, as in "left out 3 rows". */
void trace_source_tell(const char *name, const struct skip_counts *counts, const char *verb,
                       const char *noun);
