/* The options for reading traffic, which all the readers share. */
#pragma once

#include "base/error.h"
#include "base/progress.h"

enum read_kind {
    READ_MATRIX,
    READ_FLAT, /* a whole matrix on each line */
    READ_FLOWS,
    READ_COFLOW,
    READ_CAPTURE,
    READ_ANY,
};

/* How many leading bits of an address name its port. */
struct read_prefix {
    bool is_given;
    uint32_t ipv4;
    uint32_t ipv6;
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
    error_warner *warn; /* is told what is left out or rounded, with no context */
    progress_reporter *progress;
};
