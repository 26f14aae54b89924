/* Reads the description of a cluster, which trace-formats(5) specifies. */
#pragma once

#include <jansson.h>

#include "sim/cluster/cluster.h"

/* These return NULL on failure. */
struct cluster *cluster_from_json(json_t *description, struct error *error);
struct cluster *cluster_read(const char *path, struct error *error);
