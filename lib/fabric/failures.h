/* Failures as users write them: NODE, NODE[PORT], or A:B for one cable between two nodes. */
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

/* `text` is not copied. */
void failures_add(struct failures *failures, const char *text, bool is_file);

struct failures_options {
    bool needs_port; /* where several cables are live, A:B is refused, and does not take the last */
    bool skip_absent; /* what the fabric lacks is taken to have failed already */
    error_warner *warn;
};

/* Marks what has failed as down. A host that fails keeps its rank until fabric_drop_ranks(). */
bool failures_apply(const struct failures *failures, struct fabric *fabric,
                    const struct failures_options *options, struct error *error);

/* Appends a failure that names just this cable, if it has ports, or else one of its bundle. */
void failures_write_link(struct buf *out, const struct fabric *fabric,
                         const struct fabric_link *link);

/* The end of the cable that failures_write_link() starts with. */
unsigned failures_near_end(const struct fabric *fabric, const struct fabric_link *link);

/* Appends a failure that names a node: by its GUID or in quotes, if its name would be misread. */
void failures_write_node(struct buf *out, const char *name, uint64_t guid);
