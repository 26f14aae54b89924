/* Where a command's traffic comes from: a file of any kind, read as a matrix or as flows. */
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

/* --interval, or 0. */
int64_t traffic_series_interval(const struct traffic *traffic);

/* Each tells on stderr of what was left out. A matrix is a flow for each entry, and flows are
 * summed. */
struct demand *traffic_read_demand(const struct traffic *traffic, const char *path,
                                   struct error *error);
struct flows *traffic_read_flows(const struct traffic *traffic, const char *path,
                                 struct error *error);

/* The first in two steps, for a peek between them. The second takes over `input`, which is NULL if
 * the first failed. */
struct input *traffic_open(const struct traffic *traffic, const char *path, struct error *error);
struct demand *traffic_take_demand(const struct traffic *traffic, struct input *input,
                                   struct error *error);

/* Either may be "-", or NULL. */
bool traffic_would_replace(const char *output, const char *input);

/* Fails if `output` would replace `path` or the map, or if both of those are stdin. */
bool traffic_check_paths(const struct traffic *traffic, const char *path, const char *output,
                         struct error *error);

/* Opens `output`, which may be NULL for stdout, if it passes that check. */
struct output *traffic_open_output(const struct traffic *traffic, const char *path,
                                   const char *output, struct error *error);
