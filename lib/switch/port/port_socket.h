/* The default port: a kernel UDP socket. It makes up the headers of each frame that arrives. */
#pragma once

#include "switch/port/port.h"

/* Returns NULL on failure, and leaves errno set. */
struct port *port_open_socket(struct address address, struct error *error);
