/* Reads the files of --hosts and --failures, which have one entry on each line, or in one column of
 * a table. See a2a-fabrics(5).
 *
 * The list starts at a header, or at the first line that looks like an entry. A title above that is
 * skipped with a warning. A mistyped entry is not taken for a title, since skipping a failure would
 * let the plan use a dead cable. */
#pragma once

#include "fabric/names.h"
#include "io/csv.h"

/* Takes one entry, which is valid only during the call. At a fault it sets the error. */
typedef bool list_file_taker(void *context, struct span entry, uint64_t line);

/* Gives each entry of `path` to `take`, until that fails. `names` are those of the fabric. */
bool list_file_read(const char *path, const struct names *names, list_file_taker *take,
                    void *context, error_warner *warn, struct error *error);

/* Returns the entry in `line`, less the quotes and empty cells that a spreadsheet adds. The result
 * may lie in `row`, which starts from {0}. */
struct span list_file_entry(struct csv *row, const struct names *names, struct span line);
