/* Finds what an executor has: its cpus, memory, GPUs and time. See falcon-resources(7). */
#pragma once

#include "falcon/client/visible_gpus.h"
#include "falcon/proto/amounts.h"

/* Start from {0}, and set what the user has stated. */
struct inventory {
    struct amounts capacity; /* its time is what was left when it was found, or NEVER */
    struct buf gpu_ids;      /* words: one for each GPU, as visible_gpus_find() names it */
    enum gpu_vendor gpu_vendor;
    bool has_stated_gpus;
};

/* Parses ID,... or "none" into a `struct inventory`. */
options_setter inventory_set_gpus;

/* Fills in what has not been stated. The time is looked for only `with_time`, as that may take
 * seconds to ask a batch system. Only that can fail. The inventory is then still fit for use, but
 * has too little time for any task that requests some. */
bool inventory_find(struct inventory *inventory, bool with_time, struct error *error);

void inventory_free(struct inventory *inventory);
