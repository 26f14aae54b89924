/* Reads the matrix of --traffic: how many blocks each rank sends to each. See a2a-tables(5). */
#pragma once

#include "a2a/traffic.h"

/* Reads `path`, where "-" is stdin. Returns the block counts by sending and receiving rank, which
 * the caller frees, or NULL. */
uint32_t *traffic_read(const char *path, const struct fabric *fabric, error_warner *warn,
                       struct error *error);
