/* The port carries frames between the switch and its hosts: through a kernel UDP socket, through
 * DPDK devices that a learning bridge joins, or through both. The engine takes whole Ethernet
 * frames, so each datagram from the socket is given Ethernet, IPv4 and UDP headers. */
#pragma once

#include <jansson.h>

#include "net/ethdev.h"
#include "switch/engine/frame.h"

/* Start from {.in = ...}. */
struct port {
    struct address address; /* where clients reach the switch */
    struct frame_sink in;   /* takes what arrives */
    struct udp *socket;     /* or NULL */

    struct bridge *bridge; /* NULL without devices */
    const struct ethdev_driver *driver;
    struct ethdev *ethdevs[ETHDEV_DEVICES_MAX];
    char *names[ETHDEV_DEVICES_MAX];
    uint8_t count;
    uint64_t unrouted;
};

/* With devices, the bridge owns `address`. If the kernel has that address too, the socket serves
 * the clients that are on no device. Call port_close() even if this fails. */
bool port_open(struct port *port, struct address address, uint64_t token,
               const char *const *devices, size_t count, struct error *error);
void port_close(struct port *port);

/* Gives `in` one batch of what has arrived at the socket. */
void port_receive(struct port *port);

/* Gives `in` what has arrived at the devices, and then flushes. Returns whether any frame came or
 * left. */
bool port_poll(struct port *port, int64_t now);

/* Frames leave by the next flush, which returns whether a device sent any. */
void port_send(struct port *port, struct span frame);
bool port_flush(struct port *port);

/* Adds the devices and their forwarding table, if there are any, to the switch's status. */
void port_describe(const struct port *port, json_t *status, int64_t now);
