/* What the readers of each kind share: the traffic so far, as flows or as their sum. Whatever
 * returns false has made the source fail. */
#pragma once

#include "ocs/read/address_map.h"

/* In all, so that no sum of bytes can overflow. */
#define BUILDER_BYTES_MAX UINT64_C(1000000000000000000)

/* They take 2 GB, and several times that to simulate. */
enum { BUILDER_FLOWS_MAX = 50000000 };

struct builder {
    struct cursor source;
    bool wants_flows;
    enum read_kind kind; /* of what has been found, or READ_ANY */
    struct ports ports;
    struct address_map address_map;

    /* A reader fills one of these. The labels of either are kept in `flows`. */
    struct flows *flows;
    struct demand *sum;

    uint64_t matrices;
    uint64_t bytes;
    uint64_t local_bytes; /* left out, as they stay on one port */
    uint64_t rounded;     /* amounts that lost a fraction that may have mattered */
};

/* Notes what the file holds. Fails if an option, or what came before, is for another kind. */
bool builder_set_kind(struct builder *builder, enum read_kind kind);

/* Reads an amount of the user's unit, or else of `unit` bytes. Returns what is wrong, as in "is
 * negative", or NULL. */
const char *builder_parse_bytes(struct builder *builder, struct span text, double unit,
                                uint64_t *bytes);

/* For bytes that are added in no other way. */
bool builder_count_bytes(struct builder *builder, uint64_t bytes);

/* Adds to `sum` if there is one, and otherwise to `flows`. */
bool builder_add_flow(struct builder *builder, struct transfer flow);

/* Takes over the next matrix of a series, or the only one. */
bool builder_add_matrix(struct builder *builder, struct demand *matrix);

/* Labels the ports of the matrices that have been added. All must have the same labels. */
bool builder_set_labels(struct builder *builder, const struct intern *labels);

/* These hand over the result, in either form. */
struct demand *builder_take_demand(struct builder *builder);
struct flows *builder_take_flows(struct builder *builder);

/* The readers. The source has had its titles skipped. */
bool builder_from_matrix_text(struct builder *builder);
bool builder_from_list_text(struct builder *builder);
bool builder_from_coflows(struct builder *builder);
bool builder_from_json(struct builder *builder);
bool builder_from_capture(struct builder *builder, struct input *input);
