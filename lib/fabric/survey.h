/* What the InfiniBand formats have in common: nodes, and each cable as seen from both its ends.
 * A reader notes these, and the survey checks that they agree and makes the fabric. */
#pragma once

#include "base/strmap.h"
#include "fabric/readers.h"

enum survey_kind { SURVEY_SWITCH, SURVEY_ADAPTER, SURVEY_ROUTER };

struct survey_node {
    enum survey_kind kind;
    struct span description;
    uint64_t guid;
    uint16_t lid; /* of a switch */
};

/* One end of a cable. */
struct survey_end {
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

struct survey {
    struct survey_node *nodes;
    struct survey_end *ends;
    uint32_t node_count;
    uint32_t end_count;
    struct strmap keys; /* for the reader: from what its format calls a node, to its index */
};

/* The node with this key, which is added as `node` if it is new. */
uint32_t survey_node(struct survey *survey, struct span key, struct survey_node node);

/* Refuses a survey that has outgrown any fabric, or whose last node's name is too long. */
bool survey_check_size(const struct survey *survey, struct error *error);

/* Sets each end's peer to the node whose key is its label. */
void survey_find_peers(struct survey *survey);

/* The data rate of a link such as 4x QDR, or 0. */
uint64_t survey_rate(uint32_t lanes, struct span speed);

/* Fills the reading's fabric, if `complete` and all agrees. Frees the survey in any case. */
bool survey_finish(struct survey *survey, bool complete, struct reading *reading);
