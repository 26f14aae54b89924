/* Numbers the ports that a file names by number, name or address. Each port has a provisional
 * number until the whole file is read. Start from {0}. */
#pragma once

#include "io/source.h"
#include "ocs/flows.h"

struct ports {
    struct intern names;
    uint32_t mapped;  /* the first so many names come from an address map, and keep its order */
    uint32_t numbers; /* how many of the names are numbers */
};

/* Sets `*port` to the provisional number of `name`, which is added if it is new. */
bool ports_add(struct ports *ports, struct source *source, struct span name, uint32_t *port);

/* Gives `flows` its ports and labels, and each flow its final ports. If all names are numbers, they
 * are the ports. Otherwise they are sorted, so that the order of a file's rows does not count. */
void ports_renumber(const struct ports *ports, const struct source *source, struct flows *flows);

/* Fails if `count` ports are too many. */
bool ports_check_count(struct source *source, uint64_t count);

/* Fails unless a label or a flow's id is short, and is UTF-8 without control characters. */
bool ports_check_name(struct source *source, struct span name);
