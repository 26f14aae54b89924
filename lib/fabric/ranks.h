/* Chooses the hosts that take part and their order of rank (--hosts), and finds those that failures
 * have cut off. */
#pragma once

#include "fabric/fabric.h"

struct ranks_options {
    bool drop_unreachable; /* go on without hosts that are missing or cut off */
    error_warner *warn;
};

/* Sets the ranks from `choice`, which is the path of a file, or else a list of items. An item is a
 * name, a list in Slurm's notation, or a shell pattern. */
bool ranks_pick(struct fabric *fabric, const char *choice, const struct ranks_options *options,
                struct error *error);

/* Fails unless live cables connect all hosts that take part. With `drop_unreachable`, it drops the
 * hosts outside the largest connected component instead. */
bool ranks_require_connected(struct fabric *fabric, const struct ranks_options *options,
                             struct error *error);

/* Marks the ranks that are cut off, and returns their number. */
uint32_t ranks_find_cut_off(const struct fabric *fabric, bool *cut_off);
