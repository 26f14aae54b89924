/* Tells an entry that is missing from a file of forwarding tables from one that a routing engine
 * may have left out on purpose. See a2a-tables(5). */
#pragma once

#include "a2a/tables/tables.h"

struct lft_gap {
    uint32_t destination;
    uint32_t switch_index;
};

/* `is_absent` tells, for each entry of the tables, whether the file has no port for it. Returns
 * whether one of those should be there, and then sets `gap`. */
bool lft_gaps_find(const struct tables *tables, const bool *is_absent, struct lft_gap *gap);
