/* The options that say where a command's trace comes from, a file or the generator, and how it
 * is downsampled. Every subcommand that takes a trace opens it through these. */
#pragma once

#include "base/options.h"
#include "sim/result.h"
#include "trace/downsample.h"
#include "trace/formats/read.h"
#include "trace/gen/generator.h"

enum { TRACE_SOURCE_OPTIONS = 23 }; /* without --seed */

struct trace_source {
    struct trace_read_options reading;
    struct downsample downsample;
    struct generator_options generating; /* `zipf` is -1 until it is given */
    double more_load;
    uint64_t seed;
    char map[4096]; /* the values of all --map, with commas between them */
    struct trace_source_option {
        struct options_entry entry;
        const char *text; /* as it was typed, or NULL */
    } options[TRACE_SOURCE_OPTIONS];
};

/* Sets the defaults, and adds the options for reading and generating to `list`, with --seed. */
void trace_source_start(struct trace_source *source, struct options_list *list);

/* Returns the options that were given, for a result's `trace_options`. --seed is left out, since a
 * result has a key for it. The caller frees the list. */
struct result_values trace_source_given(const struct trace_source *source);

/* Opens the file `path`, or the generator if that is NULL, and warns of rows that were left out.
 * Returns NULL on failure, and exits if the usage is bad. `paced` means that the caller will set
 * the rate of arrivals, so that --rate is not needed. */
struct trace *trace_source_open(const struct trace_source *source, const char *path, bool paced,
                                struct error *error);

/* Returns the one path among the operands, or NULL if there is none. Exits if there are two. */
const char *trace_source_path(char **operands);

/* Returns the file that the trace is made from: `path`, or else a file of durations, or NULL. */
const char *trace_source_input(const struct trace_source *source, const char *path);

/* Prints a warning for each reason in `counts`, as in "left out 3 rows". */
void trace_source_warn(const char *name, const struct skip_counts *counts, const char *verb,
                       const char *noun);
