/* Completes up-down tables. A switch without an up-down route to a destination, such as one spine
 * to another, needs a route that turns from down to up. Such turns can close a credit loop, so they
 * are made at few switches, and each is checked against the channel dependency graph. */
#pragma once

#include "a2a/tables/tables.h"

/* Gives an entry to each switch that has TABLES_NONE for a destination, and is connected to it by
 * live cables. The entries that exist must lead to their destinations over live cables. Those for
 * hosts stay. Those for switches stay too, unless it finds no safe turns with them.
 *
 * It takes the entry of `preferred`, which may be NULL, wherever that is safe. Those tables have
 * the same fabric. If it finds no way without a credit loop, it fails with STATUS_NO and changes
 * nothing, unless it `may_loop`. */
bool complete_tables(struct tables *tables, const struct tables *preferred, bool may_loop,
                     struct error *error);
