/* Starts DPDK's Environment Abstraction Layer (EAL), which loads the drivers and manages memory. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Checks the devices, and starts the EAL with what they need, unless it runs already. Huge pages
 * are used only for a PCI device, or if $FALCON_DPDK_ARGS asks for them. */
bool eal_start(const char *const *devices, size_t count, struct error *error);
