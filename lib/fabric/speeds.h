/* Cables that are too slow. A phase lasts as long as its slowest flow, so one of them slows all. */
#pragma once

#include "fabric/fabric.h"

/* Warns of each live cable that is slower than most host links. With `fail`, those between switches
 * are taken down instead. */
void speeds_review(struct fabric *fabric, bool fail, error_warner *warn);
