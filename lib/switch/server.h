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

struct server;

/* Starts a switch, and catches signals from then on. Returns NULL on failure. Otherwise the P4
 * program has answered a probe. */
struct server *server_create(const struct server_options *options, struct error *error);

/* Also removes the switch's address from the state directory, unless the switch has failed. */
void server_destroy(struct server *server);

struct address server_address(const struct server *server);

/* Serves until told to stop. `*signal_number` is the signal that did so, or 0. */
bool server_run(struct server *server, int *signal_number, struct error *error);
