/* The entry point for reading traffic, such as a matrix, a flow list or a packet capture. Any kind
 * can be read as a demand matrix or as flows. ocs-formats(5) describes the files. */
#pragma once

#include "base/progress.h"
#include "io/input.h"
#include "ocs/demand.h"
#include "ocs/flows.h"

enum read_kind {
    READ_MATRIX,
    READ_FLAT, /* a whole matrix on each line */
    READ_FLOWS,
    READ_COFLOW,
    READ_CAPTURE,
    READ_MPI,
    READ_NFDUMP,
    READ_SNDLIB,
    READ_ANY,
};

/* How many leading bits of an address name its port. */
struct read_prefix {
    bool is_given;
    uint32_t ipv4;
    uint32_t ipv6;
};

/* The machine on which an MPI trace runs. */
struct read_mpi {
    double host_speed;     /* in flops a second */
    uint64_t buffer_limit; /* a smaller send returns at once */
    uint64_t eager_limit;  /* a smaller message also leaves before its receive has started */
    uint32_t hosts;        /* the ranks are dealt to so many ports, in turn */
    uint32_t ranks_per_host;
};

/* `kind` and `warn` must be set. In any other member, 0 means that it was not given. */
struct read_options {
    enum read_kind kind;
    uint32_t ports;   /* idle ports are added to make this many */
    double unit;      /* the bytes that a 1 in the file stands for */
    uint32_t pick;    /* the one matrix of a series to take, from 1 */
    int64_t interval; /* the time that a matrix of a series covers, or a flow of a capture */
    const char *map;  /* the path of an address map */
    struct read_prefix prefix;
    struct read_mpi mpi;
    error_warner *warn; /* is told what is left out or rounded, with no context */
    progress_reporter *progress;
};

/* Opens `path`, where "-" is stdin, as text unless it is a capture. Returns NULL on failure. */
struct input *read_open(const char *path, const struct read_options *options, struct error *error);

/* These take over an input from read_open(), and return NULL on failure. The result has at most
 * OPTICS_PORTS_MAX ports, and 10^18 bytes in all. */
struct demand *read_demand(struct input *input, const struct read_options *options,
                           struct error *error);
struct flows *read_flows(struct input *input, const struct read_options *options,
                         struct error *error);
