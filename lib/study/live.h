/* Replays a trace against a running switch, in open loop: each task is submitted at its time,
 * whatever has become of the others. */
#pragma once

#include "sim/scenario.h"

struct live_options {
    const char *function;     /* sleep or spin */
    const char *named_switch; /* or NULL */
    int64_t queue_timeout;    /* or 0 */
    int64_t busy_poll;        /* or 0, to leave it to the library */
    error_warner *warn;
    progress_reporter *progress;
};

/* Uses only the scenario's nodes, slots, racks, `load`, `cpus`, `floor` and `backlog`. If `nodes`
 * is 0, it counts the free slots of a switch on this host. Returns NULL on failure. */
struct result *live_run(const struct scenario *scenario, const struct live_options *options,
                        struct trace *trace, struct error *error);
