/* Writes linear forwarding tables (LFTs) for OpenSM's file routing. OpenSM clears the table of each
 * switch that the file names, so every table lists every LID. The plan fixes the port towards a LID
 * at some switches, and the others get up-down routes where there are any. */
#pragma once

#include "a2a/tables/lids.h"
#include "io/output.h"

/* Fails unless the fabric has the GUIDs, LIDs and ports that forwarding tables are made of. */
bool lft_check_fabric(const struct fabric *fabric, struct error *error);

/* The plan must be valid, and lids_fit() must have succeeded. */
void lft_write(struct output *output, const struct plan *plan, const struct lids *lids);
