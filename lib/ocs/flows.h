/* Transfers between ports, which may wait for each other. Times are nanoseconds. */
#pragma once

#include "base/intern.h"

/* It is ready at `start`, or `compute` after the last of those that it waits for has ended,
 * whichever is later. It may have no bytes, or end on the port where it starts, and then takes no
 * time. */
struct transfer {
    uint32_t src;
    uint32_t dst;
    uint64_t bytes;
    int64_t start; /* from 0 to OPTICS_TIME_MAX, as is the next */
    int64_t compute;
    uint32_t first_after; /* in the `after` of all */
    uint32_t after_count;
};

/* One that waits for none computes from its `start`. */
static inline int64_t flows_earliest(const struct transfer *flow)
{
    return flow->start + (flow->after_count ? 0 : flow->compute);
}

struct flow_ids {
    struct intern texts;
    uint32_t *of_flow; /* a number in `texts`, or INTERN_ABSENT */
};

/* In the order of their file. None waits for itself, by any path. */
struct flows {
    uint32_t ports;
    uint32_t count;
    struct transfer *each;
    uint32_t *after;      /* indexes into `each` */
    char **labels;        /* of the ports, in UTF-8; or NULL if they have only numbers */
    struct flow_ids *ids; /* or NULL, if no flow has one */
};

/* Empty, and without labels or ids. */
struct flows *flows_create(uint32_t ports);
void flows_destroy(struct flows *flows);

/* Appends a flow that waits for none, and returns its index. */
uint32_t flows_add(struct flows *flows, struct transfer flow);

/* Makes the last flow wait for the one at `index`. */
void flows_add_after(struct flows *flows, uint32_t index);

bool flows_has_id(const struct flows *flows, uint32_t index);

/* Appends a flow's `id`, in UTF-8; or if it has none, its number from 1. */
void flows_write_id(struct buf *out, const struct flows *flows, uint32_t index);
