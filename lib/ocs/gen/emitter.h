/* Writes generated flows as JSON Lines, without keeping them in memory. Ids count from
 * 1. */
#pragma once

#include "base/progress.h"
#include "io/output.h"

struct emitter_flow {
    uint32_t src;
    uint32_t dst;
    uint64_t bytes;
    int64_t start;   /* this and `compute` are nanoseconds */
    int64_t compute; /* is written only if the flow has dependencies */
};

/* Start from {.output = ...}. */
struct emitter {
    struct output *output;
    progress_reporter *progress; /* or NULL */
    uint64_t count;              /* the flows so far, which is also the id of the last */
    struct buf after;            /* the dependencies of the next flow, as JSON */
};

void emitter_free(struct emitter *emitter);

/* Makes the next flow wait for flow `id`, unless that is 0. */
void emitter_wait_for(struct emitter *emitter, uint64_t id);

/* Writes a flow, and returns its id. */
uint64_t emitter_add(struct emitter *emitter, struct emitter_flow flow);

/* Writes a join, which is a flow of no bytes for others to wait for, and returns its id. If n flows
 * wait for the same m, a join takes n + m dependencies in place of n * m. */
uint64_t emitter_join(struct emitter *emitter, uint32_t port, int64_t compute);
