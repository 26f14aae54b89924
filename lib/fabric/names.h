/* Looks up nodes as users name them: by name, by GUID, or by a computer's host name. The host name
 * is the first word of an adapter's name, and stands for all adapters of that computer. */
#pragma once

#include "base/strmap.h"
#include "fabric/fabric.h"

/* What a name stands for: one switch, or any number of hosts. */
struct names_match {
    uint32_t switch_index; /* or FABRIC_NONE */
    uint32_t *hosts;
    uint32_t host_count;
};

/* The index. It is valid until the fabric's hosts are reordered. */
struct names {
    const struct fabric *fabric;
    struct strmap by_name, by_guid, by_host_name; /* each gives an index into `items` */
    struct names_match *items;
    uint32_t count;
};

struct names names_create(const struct fabric *fabric);
void names_free(struct names *names);

/* Returns NULL if nothing has that name. */
const struct names_match *names_find(const struct names *names, struct span name);

/* Appends the names that are nearest to an unknown one. */
void names_suggest(struct buf *out, const struct fabric *fabric, struct span name,
                   bool switches_too);

/* Returns the first word of a host's name. */
struct span names_host_name(const struct fabric_host *host);

/* Returns for each host the first one that is known to be of the same computer. A host name is no
 * evidence if two adapters with it have one description, as they do from the factory. */
uint32_t *names_computers(const struct fabric *fabric);
