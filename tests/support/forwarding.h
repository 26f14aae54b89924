/* Forwarding tables for tests, made and checked by plain code that the library does not share. */
#pragma once

#include "a2a/tables/tables.h"

/* Returns an irregular fabric with failures: of two levels, of three, or of any shape. */
struct fabric *forwarding_fabric(uint64_t seed);

/* The first leaves TABLES_NONE where there is no up-down route. */
struct tables *forwarding_up_down(const struct fabric *fabric, uint32_t lmc);
struct tables *forwarding_shortest(const struct fabric *fabric, uint32_t lmc);

/* Picks `count` entries at random, and removes each or points it at any cable, even a dead one. */
void forwarding_damage(struct tables *tables, size_t count, uint64_t *seed);

/* Returns the number of entries. */
size_t forwarding_size(const struct tables *tables);

/* Whether there is a credit loop. */
bool forwarding_has_loop(const struct tables *tables);
