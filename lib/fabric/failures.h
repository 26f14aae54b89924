/* Parses, applies and writes failures in the syntax of --fail: NODE, NODE[PORT], or A:B for one
 * cable between two nodes. */
#pragma once

#include "fabric/fabric.h"

/* The failures that the command line gives, in its order. Start from {0}, and free `sources`. */
struct failures {
    struct failures_source {
        const char *text; /* one failure, or the path of a file with one on each line */
        bool is_file;
    } * sources;
    size_t count;
};

struct failures_options {
    bool needs_port;  /* refuse A:B if several cables are live, instead of taking the last */
    bool skip_absent; /* only warn of a node or cable that the fabric lacks */
    error_warner *warn;
};

/* Marks what has failed as down. A host that fails keeps its rank until fabric_drop_ranks(). */
bool failures_apply(const struct failures *failures, struct fabric *fabric,
                    const struct failures_options *options, struct error *error);

/* Appends a failure that names this cable by its port, or as A:B if no port is known. */
void failures_write_link(struct buf *out, const struct fabric *fabric,
                         const struct fabric_link *link);

/* Returns the end of the cable that failures_write_link() names first. */
unsigned failures_near_end(const struct fabric *fabric, const struct fabric_link *link);

/* Appends a failure that names a node. A name that would be misread is replaced by the GUID, or
 * else quoted. */
void failures_write_node(struct buf *out, const char *name, uint64_t guid);
