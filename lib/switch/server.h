/* A running software switch. It joins a port to the engine that runs the P4 program, and serves the
 * requests that come by the control socket. */
#pragma once

#include "switch/engine/engine.h"

struct server_options {
    struct address listen;
    uint64_t token;
    const struct engine_kind *engine; /* NULL for the fastest that can run the program */
    const char *program_name;
    struct span program;
    int64_t busy_poll_ns;

    /* The DPDK devices. Without any, the switch serves on a UDP socket. */
    const char *const *dpdk_ports;
    size_t dpdk_port_count;

    /* The state directory. With NULL the switch is private: it has no control socket and leaves no
     * record, and it stops when stdin ends. */
    const char *state_dir;
};

/* Called once the P4 program has answered a probe. Returning false stops the switch. */
typedef bool server_ready(struct address address, struct error *error);

/* Starts a switch, which catches signals, and serves until it is told to stop. `*signal_number` is
 * the signal that did so, or 0. At the end the switch's address is removed from the state
 * directory, unless its program has failed. */
bool server_run(const struct server_options *options, server_ready *ready, int *signal_number,
                struct error *error);
