/* Compares two versions of one fabric, such as yesterday's dump and today's. Nodes are matched by
 * GUID, or else by name. Cables are matched by their ports, or else by their order in a bundle,
 * which is a set of parallel cables. */
#pragma once

#include "fabric/fabric.h"

/* For each part of the old fabric, its index in the new, or FABRIC_NONE if it is gone, down, or
 * (for a host) on another switch. */
struct match {
    uint32_t *switches;
    uint32_t *links;
    uint32_t *hosts;
};

struct match match_fabrics(const struct fabric *old, const struct fabric *new);
void match_free(struct match *match);

/* Appends what is up in `old` and not in `new`, as a file of failures for `old`. */
void match_write_failures(struct buf *out, const struct fabric *old, const struct fabric *new);

/* How the new fabric differs. */
struct match_changes {
    uint32_t links_lost;
    uint32_t links_gained;
    uint32_t hosts_gained;
    uint32_t readdressed; /* nodes with another GUID, LID, LMC or port */
};

struct match_changes match_count_changes(const struct match *match, const struct fabric *old,
                                         const struct fabric *new);
