/* The switch's default port, a kernel UDP socket. The engine takes whole Ethernet frames, so this
 * port adds Ethernet, IPv4 and UDP headers to each datagram that arrives. */
#pragma once

#include "switch/port/port.h"

/* Returns NULL on failure, and leaves errno set. */
struct port *port_open_socket(struct address address, struct error *error);
