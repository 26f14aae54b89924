/* A port made of DPDK devices, which a learning bridge joins. */
#pragma once

#include "switch/port/port.h"

/* The bridge owns `address`. If the kernel has that address too, a socket serves the clients that
 * are on no device. Returns NULL on failure. */
struct port *port_open_dpdk(struct address address, uint64_t token, const char *const *devices,
                            size_t count, struct error *error);
