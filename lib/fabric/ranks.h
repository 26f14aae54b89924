/* Who takes part, and in what order. */
#pragma once

#include "fabric/fabric.h"

struct ranks_options {
    bool drop_unreachable; /* go on without hosts that are missing or cut off */
    error_warner *warn;
};

/* `choice` is a file with an item on each line, or else a list of items. An item is a name, a
 * list in Slurm's notation, or a shell pattern. */
bool ranks_pick(struct fabric *fabric, const char *choice, const struct ranks_options *options,
                struct error *error);

/* Sees that the hosts that take part are joined by live cables. Those outside the largest part
 * are cut off. */
bool ranks_require_connected(struct fabric *fabric, const struct ranks_options *options,
                             struct error *error);

/* Marks the ranks that are cut off, and returns their number. */
uint32_t ranks_find_cut_off(const struct fabric *fabric, bool *cut_off);
