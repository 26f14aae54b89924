/* Failures as users write them: NODE, NODE[PORT], or A:B for one cable between two nodes. */
#pragma once

#include "fabric/fabric.h"

struct failure {
    char *text;
    char *origin; /* for messages: an option, or a file and line */
};

/* Start from {0}. */
struct failures {
    struct failure *items;
    size_t count;
};

void failures_free(struct failures *failures);
void failures_add(struct failures *failures, const char *text);

/* Adds one from each line of a file. */
bool failures_read(struct failures *failures, const char *path, struct error *error);

/* What A:B means where several cables are live. */
enum failures_bundle { FAILURES_TAKE_LAST, FAILURES_NEED_PORT };

/* Marks what has failed as down. A host that fails keeps its rank until fabric_close_ranks(). */
bool failures_apply(const struct failures *failures, struct fabric *fabric,
                    enum failures_bundle bundle, struct error *error);

/* Appends a failure that names just this cable, if it has ports, or else one of its bundle. */
void failures_write_link(struct buf *out, const struct fabric *fabric,
                         const struct fabric_link *link);

/* Appends a failure that names a node: by its GUID, if its name would be misread. */
void failures_write_node(struct buf *out, const char *name, uint64_t guid);
