/* The entry point for reading traffic: a matrix, a flow list, a coflow trace or a packet capture.
 * Any of them can be read as a demand matrix or as flows. ocs-formats(5) describes the files. */
#pragma once

#include "io/input.h"
#include "ocs/demand.h"
#include "ocs/flows.h"
#include "ocs/read/options.h"

/* Opens `path`, where "-" is stdin, as text unless it is a capture. Returns NULL on failure. */
struct input *read_open(const char *path, const struct read_options *options, struct error *error);

/* These take over an input from read_open(), and return NULL on failure. The result has at most
 * OPTICS_PORTS_MAX ports, and 10^18 bytes in all. */
struct demand *read_demand(struct input *input, const struct read_options *options,
                           struct error *error);
struct flows *read_flows(struct input *input, const struct read_options *options,
                         struct error *error);
