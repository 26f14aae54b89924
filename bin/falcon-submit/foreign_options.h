/* The options of GNU parallel, xargs and sbatch that falcon-submit lacks, and what to use for each.
 * See falcon-migration(7). */
#pragma once

/* `option` is as in -I or --replace. Returns NULL if there is no advice. */
const char *foreign_options_advise(const char *option);
