/* The module's own copy of DPDK's environment layer, which has the drivers. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Uses huge pages only for a PCI device, or if $FALCON_DPDK_ARGS asks for them. */
bool eal_start_devices(const char *const *devices, size_t count, struct error *error);
