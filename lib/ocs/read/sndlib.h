/* Makes matrices of SNDlib's networks, whose demands are rates between nodes. The reader of either
 * form passes the parts of each network, and several networks are a series. Start from
 * {.builder = ...}. */
#pragma once

#include "ocs/read/builder.h"

enum sndlib_field {
    SNDLIB_SOURCE,
    SNDLIB_TARGET,
    SNDLIB_ROUTING_UNIT, /* may be empty */
    SNDLIB_VALUE,
    SNDLIB_FIELD_COUNT,
};

struct sndlib {
    struct builder *builder;
    struct intern nodes; /* of the first network, which are those of the series */
    uint32_t *ports;     /* of each node */
    bool has_warned;     /* that a unit is assumed */

    /* The current network. A unit that it does not state is 0. */
    double rate_unit; /* in bytes a second */
    double seconds;
    bool has_demands; /* the reader sets it at their section, which may be empty */
    struct sndlib_demand *demands;
    size_t demand_count;
};

void sndlib_free(struct sndlib *network);

/* Takes an entry of the section `meta`. Only `unit` and `granularity` count. */
bool sndlib_set_meta(struct sndlib *network, struct span key, struct span value);

bool sndlib_add_node(struct sndlib *network, struct span id);
bool sndlib_add_demand(struct sndlib *network, const struct span values[SNDLIB_FIELD_COUNT]);

/* Passes the network's matrix to the builder, and prepares for another network. */
bool sndlib_end_network(struct sndlib *network);
