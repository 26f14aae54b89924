/* A running switch: a port, the engine behind it, and the control socket. */
#pragma once

#include "switch/engine/engine.h"

struct server_options {
    struct address listen;
    uint64_t token;
    const struct engine_kind *engine; /* NULL for the fastest that can run the program */
    const char *program_name;
    struct span program;
    int64_t busy_poll_ns;

    /* With none, a socket is the only port. */
    const char *const *dpdk_ports;
    size_t dpdk_port_count;

    /* The state directory. With NULL the switch is private: it has no control socket and leaves no
     * record, and it stops when stdin ends. */
    const char *home;
};

struct server;

/* Catches signals from here on. Once it returns, the switch has answered a probe. */
struct server *server_create(const struct server_options *options, struct error *error);

/* Removes the record of the switch, unless it has failed. */
void server_destroy(struct server *server);

struct address server_address(const struct server *server);

/* Serves until told to stop. `*signal_number` is the signal that did so, or 0. */
bool server_run(struct server *server, int *signal_number, struct error *error);
