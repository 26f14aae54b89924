/* Infers the level of each switch (leaf, spine and so on), which up-down routing needs. No dump
 * states the levels, and hosts may be attached on any level. */
#pragma once

#include "fabric/fabric.h"

/* Gives the switches their levels, unless they have them. Cables that are down count too, so that a
 * failure changes no level. Fails if the fabric has no host or is too large. */
bool levels_assign(struct fabric *fabric, struct error *error);
