/* Collects the traffic that the reader of any format finds, as a list of flows or as one demand
 * matrix. It applies the options and limits that all formats share. A function that returns false
 * or NULL has recorded the error in the builder's `source` (io/source.h). */
#pragma once

#include "io/table.h"
#include "ocs/demand.h"
#include "ocs/optics.h"
#include "ocs/read/address_map.h"

/* The limit on all bytes together, so that no sum can overflow. */
#define BUILDER_BYTES_MAX UINT64_C(1000000000000000000)

/* One line may hold a whole matrix. */
enum { BUILDER_CELLS_MAX = OPTICS_PORTS_MAX * OPTICS_PORTS_MAX };

/* So many flows take 2 GB, and several times that to simulate. */
enum { BUILDER_FLOWS_MAX = 50000000 };

/* Start from {.wants_flows = ...}, and call builder_init(). */
struct builder {
    bool wants_flows;
    const struct read_options *options;
    struct source source; /* for a capture it has no lines, and only makes messages */
    struct table table;
    uint32_t flows_max;  /* the limit, which is lower for a pipe */
    enum read_kind kind; /* what the file has been found to hold, or READ_ANY */
    struct ports ports;
    struct address_map map;

    /* A reader fills one of these. `flows` has the labels and the count of ports for both. */
    struct flows *flows;
    struct demand *sum;

    uint64_t matrices;
    uint64_t bytes;
    uint64_t local_bytes; /* those that are left out, since they stay on one port */
    uint64_t rounded;     /* the count of amounts that lost a fraction that may matter */
};

void builder_init(struct builder *builder, const struct input *input,
                  const struct read_options *options, struct error *error);
void builder_free(struct builder *builder);

/* Records what the file holds. Fails if an option, or what came before, is for another kind. */
bool builder_set_kind(struct builder *builder, enum read_kind kind);

/* Parses an amount in the unit of --unit, or else in units of `unit` bytes. Returns NULL, or a
 * phrase for what is wrong, such as "is negative". */
const char *builder_parse_bytes(struct builder *builder, struct span text, double unit,
                                uint64_t *bytes);

/* Counts towards the limit any bytes that the caller adds to an existing flow. */
bool builder_count_bytes(struct builder *builder, uint64_t bytes);

/* Fails with the message that there are too many flows. */
bool builder_fail_flows(struct builder *builder);

/* Adds a flow to `sum` if there is one, and otherwise to `flows`. */
bool builder_add_flow(struct builder *builder, struct flow flow);

/* Takes over the next matrix of a series, or the only one. */
bool builder_add_matrix(struct builder *builder, struct demand *matrix);

/* Labels the ports of the last matrix. All matrices of a series must have the same labels. */
bool builder_set_labels(struct builder *builder, const struct intern *labels);

/* These hand over the result, in either form. */
struct demand *builder_take_demand(struct builder *builder);
struct flows *builder_take_flows(struct builder *builder);
