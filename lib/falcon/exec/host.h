/* The main loop of falcon-exec. It gives the protocol in core/executor_sessions.h its link to the
 * switch, its connections, and the means to run tasks. */
#pragma once

#include "falcon/client/inventory.h"
#include "falcon/client/state_dir.h"
#include "falcon/proto/key.h"

struct host_options {
    struct state_dir_switch target;
    struct key key;
    uint16_t slots; /* at most its cpus */
    struct inventory inventory;
    bool stops_in_time; /* it drains when the inventory's time is over */
    const char *node;
    const char *rack;    /* or NULL */
    struct buf provided; /* words: tags */
    struct buf plugins;  /* words: paths */
    int64_t busy_poll_ns;
    int cpu;                 /* for the thread that talks to the switch, or CPU_ANY */
    int64_t idle_timeout_ns; /* after so long without a task it stops; 0 for never */
    bool private;            /* be the only executor of the switch, and stop when stdin ends */
    error_warner *warn;
    char *const *argv; /* the arguments with which to restart the program */
};

/* Serves until it has been idle too long, or until a signal, which it leaves in `*signal_number`.
 * At a first SIGTERM the running tasks may finish; any other signal ends them. Fails if the switch
 * never answers. */
bool host_run(const struct host_options *options, int *signal_number, struct error *error);
