/* Builds a fabric from an InfiniBand dump. All such formats list the nodes, and each cable from
 * both of its ends. A reader adds these, and the builder checks that the ends agree. Errors in the
 * dump are reported through source_fail() of io/source.h, which adds the file and line. */
#pragma once

#include "base/intern.h"
#include "fabric/read/read.h"

enum ib_kind { IB_SWITCH, IB_ADAPTER, IB_ROUTER };

struct ib_node {
    enum ib_kind kind;
    struct span description;
    struct span alias; /* what its peers call it, which a node name map may have changed */
    uint64_t guid;
    uint16_t lid; /* of a switch */
};

/* One end of a cable. */
struct ib_end {
    uint32_t line;
    uint32_t node;
    uint32_t port;
    uint32_t peer; /* the node at the other end, or FABRIC_NONE if it is not listed */
    uint32_t peer_port;
    uint16_t peer_lid;
    bool is_down; /* the cable is there, but carries no data */
    uint8_t lmc;  /* these three describe an adapter's port */
    uint16_t lid;
    uint64_t guid;
    uint64_t rate_bps;
    const char *peer_label; /* what the line calls the peer */
    const char *peer_alias; /* the peer's name, if the label is only a key */
};

/* Start from {.source = ...}. */
struct ib_builder {
    struct source *source;
    struct ib_node *nodes;
    struct ib_end *ends;
    uint32_t node_count, end_count;
    struct intern keys;  /* what the format calls each node, numbered as `nodes` are */
    struct intern texts; /* the texts that were copied, numbered as `copies` are */
    char **copies;
};

/* Whether the line is one that `belongs` accepts, with the mark that --diff puts before it. */
bool ib_builder_is_difference(struct span line, bool (*belongs)(struct span));

/* Takes the next line that `belongs` accepts. Any other is skipped, since the loss of a line shows
 * at the other end of its cable. */
bool ib_builder_next_line(struct transcript *transcript, bool (*belongs)(struct span),
                          struct span *line);

/* Returns a copy of `text` that is valid until ib_builder_finish(). */
struct span ib_builder_copy(struct ib_builder *builder, struct span text);

/* Returns the index of the node with this key. If there is none, it adds `node`. */
uint32_t ib_builder_add_node(struct ib_builder *builder, struct span key, struct ib_node node);

/* Adds an end that the current line states, with its peer's label and alias. */
void ib_builder_add_end(struct ib_builder *builder, struct ib_end end, struct span label,
                        struct span alias);

/* Adds the peer of end `index`, which the dump does not list, from what that end says of it. */
void ib_builder_add_peer(struct ib_builder *builder, uint32_t index, struct ib_node peer,
                         uint64_t port_guid);

/* Takes down the hosts that have no LID, if most have one. For a format without port states. */
void ib_builder_require_lids(struct ib_builder *builder);

/* Sets each end's peer to the node whose key is the end's label. */
void ib_builder_find_peers(struct ib_builder *builder);

/* Returns the data rate of a link such as 4x QDR, or 0 for an unknown speed. */
uint64_t ib_builder_rate(uint32_t lanes, struct span speed);

/* Fills the fabric, unless the source has failed. Frees the builder in any case. */
void ib_builder_finish(struct ib_builder *builder, struct fabric *fabric);
