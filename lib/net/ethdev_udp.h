/* A client's UDP over a DPDK device, between one local address and a few peers on the same
 * Ethernet.
 *
 * The kernel keeps the local IP address, and accepts TCP connections there. So this module neither
 * answers ARP for that address nor puts it in a request. A peer learns the way back from the
 * datagrams themselves. */
#pragma once

#include "net/loop.h"
#include "net/udp.h"

struct ethdev_udp;

/* `peer` is an index into the options' `peers`. */
typedef void ethdev_udp_receiver(void *context, size_t peer, struct span payload);

struct ethdev_udp_options {
    const char *device;
    struct address local;
    const struct address *peers;
    size_t peer_count;
    ethdev_udp_receiver *receive;
    void *context;
};

/* Waits for the link, and briefly for a peer. The loop then polls the device. */
struct ethdev_udp *ethdev_udp_open(struct loop *loop, const struct ethdev_udp_options *options,
                                   struct error *error);
void ethdev_udp_close(struct ethdev_udp *udp);

/* Copies a datagram of at most UDP_PAYLOAD_MAX, which leaves by the next flush. It is lost if the
 * peer has never answered ARP. */
void ethdev_udp_send(struct ethdev_udp *udp, size_t peer, struct span payload);
void ethdev_udp_flush(struct ethdev_udp *udp);
