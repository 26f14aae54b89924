/* Rates tables by the order of their routes. Two sets of tables may spread all flows equally well,
 * and yet only one lets a shift, or MPI's pairwise exchange, run without congestion. */
#pragma once

#include "a2a/tables/tables.h"

/* Returns the phases that congestion adds to a linear shift among all live hosts, on the routes to
 * base LIDs. On a large fabric it takes a sample of the steps, which is the same for any tables. */
uint64_t shift_cost(const struct tables *tables);
