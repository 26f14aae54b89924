/* Implements `struct executor_host` with real connections, processes and threads. */
#pragma once

#include "falcon/client/connections.h"
#include "falcon/client/link.h"
#include "falcon/exec/runner.h"

/* Start from {0}, and set all but `connections` and the runner's `sessions`. */
struct host {
    struct runner runner;
    struct link *link;
    const struct key *key;
    struct span plugins; /* words: paths */
    error_warner *warn;
    struct connections *connections;
};

/* Creates the connections and the sessions. `setup` needs no host or context. */
void host_start(struct host *host, struct executor_sessions_setup setup);
