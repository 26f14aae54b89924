/* Parses the DOT language with Graphviz's cgraph. The library is loaded when a graph is read, so
 * neither the build nor any other input needs it. It runs in a child process with limits, since a
 * short graph can stand for billions of edges, and cgraph ends the process if memory runs out. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* An attribute that is not given is "". */
struct dot_node {
    const char *name;
    const char *function;
};

struct dot_edge {
    uint32_t ends[2];
    const char *ports[2];
    const char *rate;
};

/* Start from {0}. */
struct dot_graph {
    struct dot_node *nodes;
    struct dot_edge *edges;
    uint32_t node_count, edge_count;
    size_t used;         /* the bytes of the text up to the end of the graph */
    uint32_t fault_line; /* from 1, or 0 if none is known */
    bool has_more;       /* another graph follows directly */
    struct buf words;    /* holds the strings */
};

/* Parses the first graph of `text`. */
bool dot_parse(struct dot_graph *graph, struct span text, struct error *error);
void dot_free(struct dot_graph *graph);
