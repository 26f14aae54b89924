/* Writes linear forwarding tables (LFTs) as the file that `opensm -R file -U` loads. See
 * a2a-tables(5). */
#pragma once

#include "a2a/tables/lft_check.h"
#include "a2a/tables/tables.h"
#include "io/output.h"

/* `lmc` is the fabric's, and at least that of the tables. A host whose stated LMC differs from the
 * least among the ranks keeps its own. An entry that leads into a dead cable is left out. */
void lft_write(struct output *output, const struct tables *tables, uint32_t lmc);
