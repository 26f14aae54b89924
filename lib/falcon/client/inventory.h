/* Finds what an executor has: its cpus, memory, GPUs and time. */
#pragma once

#include "falcon/proto/amounts.h"

/* Start from {0}, and set what the user has stated. */
struct inventory {
    struct amounts capacity; /* its time is what was left when it was found, or NEVER */
    struct buf gpu_ids;      /* words: one for each GPU, as CUDA_VISIBLE_DEVICES names it */
    bool has_stated_gpus;
};

/* Fills in what has not been stated. The time is looked for only `with_time`, as that may ask a
 * batch system. */
bool inventory_find(struct inventory *inventory, bool with_time, struct error *error);

void inventory_free(struct inventory *inventory);
