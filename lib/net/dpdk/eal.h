/* Starts DPDK's Environment Abstraction Layer (EAL), which loads the drivers and manages memory.
 * A process has one, which its devices and its swx engines share. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Checks the devices, and starts the EAL with what they need, unless it runs already. `count` may
 * be 0. Huge pages are used only for a PCI device, or if $FALCON_DPDK_ARGS asks for them. A child
 * that is forked afterwards must not use DPDK. */
bool eal_start(const char *const *devices, size_t count, struct error *error);
