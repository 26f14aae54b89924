/* What stays the same of an IP packet on its way through a host. A router changes its hop limit,
 * NAT changes its addresses, ports and checksums, and it may be cut into segments or fragments.
 * So a packet is described as a range of bytes within some content, which its pieces share. */
#pragma once

#include "net/capture.h"
#include "ocs/read/tunnel_header.h"

struct fingerprint {
    uint64_t content; /* a hash of all that NAT keeps; 0 for a fragment other than the first */
    uint32_t ports;   /* or the identifier of an ICMP echo */
    uint64_t flow;    /* a hash of those, the addresses and the protocol; 0 if `content` is */

    /* The range is in TCP's sequence space for a segment with data, and else in the datagram. */
    uint32_t start, size;
    uint32_t header_size; /* of that or of UDP; the datagram starts so much before `start` */

    bool is_fragment;
    uint32_t id; /* of an IPv4 packet or an IPv6 fragment */
    uint8_t hop_limit;
    bool is_tcp;
    bool is_udp;      /* or UDP in a tunnel, so it may be a batch of datagrams or one of those */
    bool is_numbered; /* a sender does not send this very packet twice in quick succession */

    enum tunnel_kind tunnel; /* of which this is an outer packet */
    uint32_t inner_size;
    uint64_t inner_flow;
};

/* The packet must be from a cooked capture, be IPv4 or IPv6, and hold its addresses. */
struct fingerprint fingerprint_of(const struct capture_packet *packet);

/* Returns a hash of `hash` and `bytes`. */
uint64_t fingerprint_mix(uint64_t hash, struct span bytes);
