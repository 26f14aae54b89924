/* The ports that a file names, by number, name or address. Each has a provisional number until the
 * whole file is known. Start from {0}. */
#pragma once

#include "base/intern.h"
#include "ocs/read/cursor.h"

struct ports {
    struct intern names;
    uint32_t listed;  /* the first so many come from a map, and keep its order */
    uint32_t numbers; /* how many of the names are numbers */
};

void ports_free(struct ports *ports);

bool ports_add(struct ports *ports, struct cursor *source, struct span name, uint32_t *port);

/* Gives `flows` its ports and labels, and each flow its final ports. If all names are numbers they
 * are the ports; otherwise they are sorted, so that the order of a file's rows does not count. */
void ports_settle(const struct ports *ports, const struct cursor *source, struct flows *flows);

/* Fails if `count` ports are too many. */
bool ports_check_count(struct cursor *source, uint64_t count);
