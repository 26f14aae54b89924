/* The options with which every command reads traffic, and the checks that keep an output from
 * replacing an input. ocs/read/read.h does the reading. */
#pragma once

#include "base/options.h"
#include "io/input.h"
#include "io/output.h"
#include "ocs/demand.h"
#include "ocs/flows.h"

struct traffic;

/* Adds the options for reading to `list`. */
struct traffic *traffic_create(struct options_list *list);
void traffic_destroy(struct traffic *traffic);

/* Returns the value of --interval, or 0. */
int64_t traffic_series_interval(const struct traffic *traffic);

/* These read a file of any kind, and warn on stderr of what they leave out. The first sums flows,
 * and the second makes a flow of each entry of a matrix. They return NULL on failure. */
struct demand *traffic_read_demand(const struct traffic *traffic, const char *path,
                                   struct error *error);
struct flows *traffic_read_flows(const struct traffic *traffic, const char *path,
                                 struct error *error);

/* These do traffic_read_demand() in two steps, so that the caller can peek at the input. The second
 * takes over `input`, which may be the NULL of a failed traffic_open(). */
struct input *traffic_open(const struct traffic *traffic, const char *path, struct error *error);
struct demand *traffic_take_demand(const struct traffic *traffic, struct input *input,
                                   struct error *error);

/* Whether the two paths name the same file. Either may be "-" or NULL. */
bool traffic_would_replace(const char *output, const char *input);

/* Fails if `output` would replace `path` or the map, or if both of those are stdin. */
bool traffic_check_paths(const struct traffic *traffic, const char *path, const char *output,
                         struct error *error);

/* Opens `output`, which may be NULL for stdout, if it passes that check. */
struct output *traffic_open_output(const struct traffic *traffic, const char *path,
                                   const char *output, struct error *error);
