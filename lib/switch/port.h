/* A port carries frames between the switch and its hosts. */
#pragma once

#include "switch/frame.h"

/* Each kind of port starts its own state with this. */
struct port {
    const struct port_kind *kind;
    struct address address; /* where clients reach the switch */
    int fd;                 /* readable when frames have arrived */
};

struct port_kind {
    void (*close)(struct port *port);

    /* Gives `in` one batch of what has arrived. */
    void (*receive)(struct port *port, struct frame_sink in);

    /* Frames leave by the next flush. */
    void (*send)(struct port *port, struct span frame);
    void (*flush)(struct port *port);
};

/* A kernel UDP socket, which stands in for the Ethernet, IP and UDP headers. */
struct port *port_open_socket(struct address address, struct error *error);
