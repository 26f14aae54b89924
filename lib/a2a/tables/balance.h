/* Lowers the load of the busiest cable by changing few entries of forwarding tables. It changes an
 * entry only to another that up-down routing allows. */
#pragma once

#include "a2a/tables/loads.h"
#include "a2a/tables/updown.h"

struct balance {
    struct loads *loads;
    const struct updown *updown;
    bool *is_new;  /* by host and switch: the entry is changed already, so another change is free */
    bool only_new; /* no other entry may change */
};

/* Gives each new entry the route that has the least load. */
void balance_new_entries(const struct balance *balance);

/* Lowers the highest load of one demand as far as a local search can, but not below `floor`, and
 * leaves the result as its target. No other demand comes to exceed its own target. */
void balance_lower(const struct balance *balance, uint32_t demand, int64_t floor);
