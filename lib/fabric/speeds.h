/* Finds cables that are slower than the links of the hosts. A phase lasts as long as its slowest
 * flow, so one such cable slows the whole exchange. */
#pragma once

#include "fabric/fabric.h"

/* Warns of each live cable that is slower than is usual for the hosts of `reference`. With `fail`,
 * those between switches are also taken down. */
void speeds_check(struct fabric *fabric, const struct fabric *reference, bool fail,
                  error_warner *warn);
