/* The options that say where a command's trace comes from, a file or the generator, and how it
 * is downsampled. Every subcommand that takes a trace opens it through these. */
#pragma once

#include "base/options.h"
#include "trace/trace.h"

struct trace_source;

/* Adds the options for reading and generating to `list`. --seed is among them. */
struct trace_source *trace_source_create(struct options_list *list);
void trace_source_destroy(struct trace_source *source);

uint64_t trace_source_seed(const struct trace_source *source);

/* Returns whether --tasks asks for a generated trace. */
bool trace_source_is_generated(const struct trace_source *source);

/* Opens the file `path`, or the generator if that is NULL, and warns of rows that were left out.
 * Returns NULL on failure, and exits if the usage is bad. `paced` means that the caller will set
 * the rate of arrivals, so that --rate is not needed. */
struct trace *trace_source_open(const struct trace_source *source, const char *path, bool paced,
                                struct error *error);

/* Returns the one path among the operands, or NULL if there is none. Exits if there are two. */
const char *trace_source_path(const struct trace_source *source, char **operands);

/* Fails if writing `output`, which may be NULL, would replace `path` or a file of durations. */
bool trace_source_check_output(const struct trace_source *source, const char *path,
                               const char *output, struct error *error);

/* Prints a warning for each reason in `counts`, as in "left out 3 rows". */
void trace_source_tell(const char *name, const struct skip_counts *counts, const char *verb,
                       const char *noun);
