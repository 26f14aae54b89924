/* What the InfiniBand formats have in common: nodes, and each cable as seen from both its ends.
 * A reader notes these, and the survey checks that they agree and makes the fabric. */
#pragma once

#include "base/strmap.h"
#include "fabric/read/readers.h"

enum ib_builder_kind { IB_SWITCH, IB_ADAPTER, IB_ROUTER };

struct ib_builder_node {
    enum ib_builder_kind kind;
    struct span description;
    uint64_t guid;
    uint16_t lid; /* of a switch */
};

/* One end of a cable. */
struct ib_builder_end {
    uint32_t line;
    uint32_t node;
    uint32_t port;
    uint32_t peer; /* FABRIC_NONE if there is no such node */
    uint32_t peer_port;
    struct span peer_label; /* what the line calls it */
    uint64_t rate_bps;
    bool is_down;  /* the cable is there, and carries no data */
    uint64_t guid; /* these three are of an adapter's port */
    uint16_t lid;
    uint8_t lmc;
};

struct ib_builder {
    struct ib_builder_node *nodes;
    struct ib_builder_end *ends;
    uint32_t node_count;
    uint32_t end_count;
    struct strmap keys; /* for the reader: from what its format calls a node, to its index */
};

/* The node with this key, which is added as `node` if it is new. */
uint32_t ib_builder_node(struct ib_builder *builder, struct span key, struct ib_builder_node node);

/* Refuses a survey that has outgrown any fabric, or whose last node's name is too long. */
bool ib_builder_check_size(const struct ib_builder *builder, struct error *error);

/* Sets each end's peer to the node whose key is its label. */
void ib_builder_find_peers(struct ib_builder *builder);

/* The data rate of a link such as 4x QDR, or 0. */
uint64_t ib_builder_rate(uint32_t lanes, struct span speed);

/* Fills the reading's fabric, if `complete` and all agrees. Frees the survey in any case. */
bool ib_builder_finish(struct ib_builder *builder, bool complete, struct reading *reading);
