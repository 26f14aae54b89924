/* Reads a fabric's linear forwarding tables (LFTs), as OpenSM, dump_fts, ibroute and lft_write()
 * print them. See a2a-tables(5). */
#pragma once

#include "a2a/tables/tables.h"

/* Reads `path`, where "-" is stdin. Returns NULL if the tables are of another fabric, or miss a
 * switch or a LID. Their LMC is the highest of any host.
 *
 * The entries are what the file says, so a route may lead into a dead cable or round in a circle. A
 * port with no cable to a switch gives TABLES_NONE. Even a host's own switch lacks TABLES_HERE if
 * it names another port than the host's. */
struct tables *lft_read(const char *path, const struct fabric *fabric, error_warner *warn,
                        struct error *error);
