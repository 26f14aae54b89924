/* Reads traffic of any kind, as a matrix or as flows. See ocs-formats(5). */
#pragma once

#include "io/input.h"
#include "ocs/demand.h"
#include "ocs/flows.h"

enum read_kind {
    READ_MATRIX,
    READ_FLAT, /* a whole matrix on each line */
    READ_FLOWS,
    READ_COFLOW,
    READ_CAPTURE,
    READ_ANY,
};

/* By kind. NULL stands for READ_ANY. */
extern const char *const read_kind_names[];

/* How many leading bits of an address name its port. */
struct read_prefix {
    bool is_given;
    uint32_t ipv4;
    uint32_t ipv6;
};

/* But for `kind` and `warn`, 0 means that one was not given. */
struct read_options {
    enum read_kind kind;
    uint32_t ports;   /* to widen to */
    double unit;      /* the bytes that a 1 in the file stands for */
    uint32_t pick;    /* the one matrix of a series to take, from 1 */
    int64_t interval; /* between the matrices of a series; and to gather packets by */
    const char *map;  /* the path of a file that gives addresses their ports */
    struct read_prefix prefix;
    error_warner *warn; /* hears of what is left out, rounded or guessed */
    void *context;
    void (*progress)(const char *stage, uint64_t done, uint64_t total);
};

/* Opens a file as text, unless it is a capture. "-" is stdin. */
struct input *read_open(const char *path, const struct read_options *options, struct error *error);

/* Each takes over such an input. There are at most OPTICS_PORTS_MAX ports, and 10^18 bytes in all.
 */
struct demand *read_demand(struct input *input, const struct read_options *options,
                           struct error *error);
struct flows *read_flows(struct input *input, const struct read_options *options,
                         struct error *error);
