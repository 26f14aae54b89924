/* Writes flows as JSON Lines while they are made. Their ids count from 1. */
#pragma once

#include "base/progress.h"
#include "io/output.h"

struct emitter_flow {
    uint32_t src;
    uint32_t dst;
    uint64_t bytes;
    int64_t start;   /* in nanoseconds, as is the next */
    int64_t compute; /* counts only if it waits for others */
};

/* Start from {output}. */
struct emitter {
    struct output *output;
    progress_reporter *progress; /* or NULL */
    uint64_t count;              /* of the flows so far, and so the id of the last */
    struct buf after;            /* of the next one */
};

void emitter_free(struct emitter *emitter);

/* Makes the next flow wait for flow `id`, unless that is 0. */
void emitter_wait_for(struct emitter *emitter, uint64_t id);

/* Returns its id. */
uint64_t emitter_add(struct emitter *emitter, struct emitter_flow flow);

/* Adds a flow of no bytes, for others to wait for. If n flows wait for the same m, that takes
 * n + m dependencies in place of n * m. */
uint64_t emitter_join(struct emitter *emitter, uint32_t port, int64_t compute);
