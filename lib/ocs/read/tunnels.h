/* Tells which packets of a capture of all interfaces are also there inside a tunnel's packets, as
 * they are when the tunnel ends at the host. It goes by flows, so it does not matter how the inner
 * and the outer packets were segmented. Start from {0}. */
#pragma once

#include "base/idmap.h"
#include "ocs/read/fingerprint.h"

struct tunnels {
    struct idmap dates[2]; /* when each flow was last seen in a tunnel; [1] is the older table */

    uint64_t unexplained; /* packets on a tunnel's interface that no outer packet accounts for */
    bool has_cut_end;     /* the host sent or received an outer packet that is cut too short */
    bool has_cut_size;    /* a packet is as long as what such a one holds */
};

/* The way of some content through the host. Start from {0}. */
struct tunnels_path {
    struct tunnels_step {
        uint64_t flow;
        uint32_t interface; /* 0 if unknown */
        bool is_outgoing;
    } first, last;
    bool crosses_tunnel; /* it was seen on the interface of an IP tunnel */
    bool is_cut;         /* it is an outer packet of the kind TUNNEL_CUT */
};

void tunnels_free(struct tunnels *tunnels);

/* Adds a sighting to the path of its content. If it is an outer packet and `counts`, what it holds
 * is remembered. */
void tunnels_add(struct tunnels *tunnels, struct tunnels_path *path,
                 const struct capture_packet *packet, const struct fingerprint *print, bool counts);

/* Whether outer packets stand for a packet of this date and IP length. Ask once for each, when
 * those have been added. */
bool tunnels_carry(struct tunnels *tunnels, const struct tunnels_path *path, int64_t date,
                   uint64_t size);

/* Whether the snap length hides which of the packets that were asked about are carried. */
bool tunnels_are_ambiguous(const struct tunnels *tunnels);
