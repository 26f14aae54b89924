/* The operations that each kind of trace, stored or generated, implements for trace.c. */
#pragma once

#include "trace/trace.h"

struct trace_ops {
    void (*destroy)(struct trace *trace);
    void (*rewind)(struct trace *trace);
    const struct trace_task *(*next)(struct trace *trace);
    const struct row *(*row)(struct trace *trace);
    bool (*check)(const struct trace *trace, struct error *error); /* NULL if it cannot fail */
};

/* This is the first member of each kind's own struct. */
struct trace {
    const struct trace_ops *ops;
    struct trace_origin origin;
    struct trace_shape shape;
    struct trace_extent extent;
    bool has_extent;
};
