/* A list of flows between ports, with start times and dependencies. Times are nanoseconds. */
#pragma once

#include "base/intern.h"

/* One flow. It is ready at `start`, or `compute` after its last dependency has ended, whichever is
 * later. It takes no time if it has no bytes, or if `src` is `dst`. */
struct flow {
    uint32_t src;
    uint32_t dst;
    uint64_t bytes;
    int64_t start; /* this and `compute` are from 0 to OPTICS_TIME_MAX */
    int64_t compute;
    uint32_t first_after; /* where its dependencies start in flows.after */
    uint32_t after_count;
};

/* Returns the earliest time at which a flow can be ready. One without dependencies computes from
 * its `start`. */
static inline int64_t flows_earliest(const struct flow *flow)
{
    return flow->start + (flow->after_count ? 0 : flow->compute);
}

struct flow_ids {
    struct intern texts;
    uint32_t *of_flow; /* a number in `texts`, or INTERN_ABSENT */
};

/* The coflows that flows belong to. Start from {0}. */
struct flow_coflows {
    struct intern names;
    uint32_t *of_flow; /* a number in `names`, or INTERN_ABSENT */
    uint32_t covered;  /* the length of `of_flow`; later flows belong to none */
};

/* The flows are in the order of their file. Their dependencies have no cycle. Start from {0}. */
struct flows {
    uint32_t ports;
    uint32_t count;
    struct flow *each;
    uint32_t *after;     /* the dependencies of all flows, as indexes into `each` */
    char **labels;       /* of the ports, in UTF-8; or NULL if they have only numbers */
    struct flow_ids ids; /* all zero, if no flow has one */
    struct flow_coflows coflows;
};

void flows_destroy(struct flows *flows);

/* Appends a flow without dependencies, and returns its index. */
uint32_t flows_add(struct flows *flows, struct flow flow);

/* Makes the last flow wait for the one at `index`. */
void flows_add_after(struct flows *flows, uint32_t index);

bool flows_has_id(const struct flows *flows, uint32_t index);

/* Makes the last flow a member of a coflow, which is a number in `coflows.names`. */
void flows_join_coflow(struct flows *flows, uint32_t coflow);

/* Returns such a number, or INTERN_ABSENT. */
static inline uint32_t flows_coflow_of(const struct flows *flows, uint32_t index)
{
    return index < flows->coflows.covered ? flows->coflows.of_flow[index] : INTERN_ABSENT;
}
