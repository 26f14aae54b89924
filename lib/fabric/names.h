/* Nodes as users name them: by name, by GUID, or for the adapters of a computer by its host name,
 * which is the first word of theirs. */
#pragma once

#include "fabric/fabric.h"

/* A switch, or any number of hosts. */
struct nodes {
    uint32_t switch_index; /* or FABRIC_NONE */
    uint32_t *hosts;
    uint32_t host_count;
};

/* False if nothing has that name. The caller frees `nodes->hosts`. */
bool names_find(const struct fabric *fabric, struct span name, struct nodes *nodes);

bool names_exist(const struct fabric *fabric, struct span name);

/* Appends the names that are nearest to an unknown one. */
void names_suggest(struct buf *out, const struct fabric *fabric, struct span name,
                   bool switches_too);

/* The first word of a host's name. */
struct span names_host_name(const struct fabric_host *host);
