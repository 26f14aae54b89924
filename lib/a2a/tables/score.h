/* Rates forwarding tables. There is one flow for each ordered pair of ranks, and it goes to the
 * receiver's base LID. A flow that does not arrive loads no cable. */
#pragma once

#include "a2a/tables/tables.h"

struct score {
    uint64_t max_cable_flows; /* in one direction of a cable between switches */
    uint32_t busiest_arc; /* the first with that many, or FABRIC_NONE if no flow takes a cable */
    uint64_t min_phases;  /* that the ranks and the cables, with their lanes, allow */
    uint64_t unreachable_pairs;
    uint32_t unreachable_from, unreachable_to; /* the ranks of one such pair */
    uint32_t lost_at;                          /* the last switch that its packets reach */
    bool credit_loop;                          /* among the routes of all switches to all LIDs */
};

struct score score_tables(const struct tables *tables);
