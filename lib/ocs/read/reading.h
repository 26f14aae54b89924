/* What the readers of each kind share: the traffic so far, as flows or as their sum. Whatever
 * returns false has made the source fail. */
#pragma once

#include "ocs/read/subnets.h"

/* In all, so that no sum of bytes can overflow. */
#define READING_BYTES_MAX UINT64_C(1000000000000000000)

/* They take 2 GB, and several times that to simulate. */
enum { READING_FLOWS_MAX = 50000000 };

struct reading {
    struct cursor source;
    bool wants_flows;
    enum read_kind kind; /* of what has been found, or READ_ANY */
    struct ports ports;
    struct subnets subnets;

    /* A reader fills one of these. The labels of either are kept in `flows`. */
    struct flows *flows;
    struct demand *sum;

    uint64_t matrices;
    uint64_t bytes;
    uint64_t local_bytes; /* left out, as they stay on one port */
    uint64_t rounded;     /* amounts that lost a fraction that may have mattered */
};

/* Notes what the file holds. Fails if an option, or what came before, is for another kind. */
bool reading_set_kind(struct reading *reading, enum read_kind kind);

/* Reads an amount of the user's unit, or else of `unit` bytes. Returns what is wrong, as in "is
 * negative", or NULL. */
const char *reading_parse_bytes(struct reading *reading, struct span text, double unit,
                                uint64_t *bytes);

/* For bytes that are added in no other way. */
bool reading_count_bytes(struct reading *reading, uint64_t bytes);

/* Adds to `sum` if there is one, and otherwise to `flows`. */
bool reading_add_flow(struct reading *reading, struct transfer flow);

/* Takes over the next matrix of a series, or the only one. */
bool reading_add_matrix(struct reading *reading, struct demand *matrix);

/* Labels the ports of the matrices that have been added. All must have the same labels. */
bool reading_set_labels(struct reading *reading, const struct intern *labels);

/* These hand over the result, in either form. */
struct demand *reading_take_demand(struct reading *reading);
struct flows *reading_take_flows(struct reading *reading);

/* The readers. The source has had its titles skipped. */
bool reading_from_matrix_text(struct reading *reading);
bool reading_from_list_text(struct reading *reading);
bool reading_from_coflows(struct reading *reading);
bool reading_from_json(struct reading *reading);
bool reading_from_capture(struct reading *reading, struct input *input);
