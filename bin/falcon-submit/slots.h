/* Counts the slots that a job could use, for the options that depend on their number. */
#pragma once

#include "settings.h"

struct slots {
    bool is_cluster;
    uint32_t count; /* 0 for a cluster without a suitable executor, or behind a DPDK port */
};

/* Counts the host's cores for a local job, and otherwise asks the switch. */
bool slots_count(const struct settings *settings, struct slots *slots, struct error *error);

/* Sets the job's limit from -j. On a cluster, all the slots or more are no limit, so that executors
 * that join later are used too. */
bool slots_set_limit(struct settings *settings, struct error *error);
