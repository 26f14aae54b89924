/* DPDK's environment layer. */
#pragma once

#include "base/error.h"

/* Starts it, unless that is done, in a way that needs neither root nor huge pages. A process must
 * not fork and use DPDK afterwards. */
bool eal_start(struct error *error);
