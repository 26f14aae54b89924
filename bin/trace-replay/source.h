/* Where a command's trace comes from: a file in any format, or the generator. */
#pragma once

#include "base/options.h"
#include "trace/trace.h"

struct source;

/* Adds the options for reading and generating to `list`. --seed is among them. */
struct source *source_create(struct options_list *list);
void source_destroy(struct source *source);

uint64_t source_seed(const struct source *source);

/* Whether --tasks asks for a generated trace. */
bool source_is_generated(const struct source *source);

/* Opens the file `path`, or the generator if that is NULL. Exits if the usage is bad. Tells on
 * stderr of the rows that were left out. `paced` means that the caller will set the rate of
 * arrivals, so that --rate need not be given. */
struct trace *source_open(const struct source *source, const char *path, bool paced,
                          struct error *error);

/* For a command with one trace: the path among its operands, or NULL for the generator. Exits if
 * the usage is bad. */
const char *source_path(const struct source *source, char **operands);

/* Fails if writing `output`, which may be NULL, would replace `path` or a file of durations. */
bool source_check_output(const struct source *source, const char *path, const char *output,
                         struct error *error);

/* Warns of each reason in a tally, as in "left out 3 rows". */
void source_tell(const char *name, const struct skip_counts *tally, const char *verb,
                 const char *noun);
