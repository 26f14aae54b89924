/* The options with which every command reads traffic, and the checks that keep an output from
 * replacing an input. ocs/read/read.h does the reading. */
#pragma once

#include "base/options.h"
#include "io/output.h"
#include "ocs/read/read.h"

/* Gives `reading` its defaults, and adds its options to `list`. */
void traffic_add_options(struct read_options *reading, struct options_list *list);

/* These read a file of any kind, and warn on stderr of what they leave out. The first sums flows,
 * and the second makes a flow of each entry of a matrix. They return NULL on failure. */
struct demand *traffic_read_demand(const struct read_options *reading, const char *path,
                                   struct error *error);
struct flows *traffic_read_flows(const struct read_options *reading, const char *path,
                                 struct error *error);

/* Whether the two paths name the same file. Either may be "-" or NULL. */
bool traffic_would_replace(const char *output, const char *input);

/* Opens `output`, which may be NULL for stdout. Fails if it would replace the map or one of the one
 * or two `inputs`, which end with NULL, or if several of those are stdin. */
struct output *traffic_open_output(const struct read_options *reading, char *const *inputs,
                                   const char *output, struct error *error);
