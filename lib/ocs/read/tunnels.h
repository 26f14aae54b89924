/* Tells which packets of a capture of all interfaces are also there inside the packets of a tunnel
 * that ends at the host. A readable tunnel goes by flows, so it does not matter how the inner and
 * the outer packets were segmented. An encrypted one goes by bytes. Start from {0}. */
#pragma once

#include "base/idmap.h"
#include "ocs/read/fingerprint.h"

struct tunnels {
    struct idmap bytes[2]; /* what outer packets hold, by flow and second; [1] is the older table */

    /* These are of the packets that count. */
    uint64_t used_bytes;
    uint64_t doubtful_bytes; /* of those that are as long as what a cut outer packet holds */
    uint64_t unexplained;    /* how many were on a tunnel's interface, and are no outer ones */
    bool has_own;            /* the host sent or received one that is not among those */
};

/* The way of some content through the host. Start from {0}. */
struct tunnels_path {
    struct tunnels_step {
        uint64_t flow;
        uint32_t interface; /* 0 if unknown */
        bool is_seen;
        bool crosses_tunnel; /* it was on the interface of an IP tunnel in this direction */
    } in, out;               /* where it first came in, and where it last went out */
    bool starts_outside;
    bool reaches_host; /* it came to the host's link address */
    bool is_looped;

    /* Of an outer packet. */
    enum tunnel_kind kind;
    uint64_t inner_flow;
    int64_t second, bytes; /* what it has held in the latest second */
};

void tunnels_free(struct tunnels *tunnels);

/* Adds a sighting to the path of its content. `is_used` tells that its addresses let it count. */
void tunnels_add(struct tunnels *tunnels, struct tunnels_path *path,
                 const struct capture_packet *packet, const struct fingerprint *print,
                 bool is_original, bool is_used);

/* Whether outer packets stand for a packet of this date and IP length. Ask once for each, when
 * those have been added. */
bool tunnels_carry(struct tunnels *tunnels, const struct tunnels_path *path, int64_t date,
                   uint64_t size, bool is_used);
