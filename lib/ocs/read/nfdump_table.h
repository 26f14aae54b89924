/* Reads what nfdump prints as CSV or as text, with the summary below it. */
#pragma once

#include "ocs/read/builder.h"

/* Whether the table's current row starts some output of nfdump, even one that holds no flows. */
bool nfdump_table_is_start(const struct table *table);

/* Reads from that row to the end. */
bool nfdump_table_read(struct builder *builder);
