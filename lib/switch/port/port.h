/* A port carries frames between the switch and its hosts. */
#pragma once

#include <jansson.h>

#include "switch/engine/frame.h"

/* The first member of each kind of port's own state. */
struct port {
    const struct port_kind *kind;
    struct address address; /* where clients reach the switch */
    int fd;                 /* readable when there is something to receive; or -1 */
};

struct port_kind {
    void (*close)(struct port *port);

    /* Gives `in` one batch of what has arrived. */
    void (*receive)(struct port *port, struct frame_sink in);

    /* Frames leave by the next flush. */
    void (*send)(struct port *port, struct span frame);
    void (*flush)(struct port *port);

    /* Optional. Receives the frames that arrive without making `fd` readable, and then flushes.
     * Returns whether any frame came or left. */
    bool (*poll)(struct port *port, struct frame_sink in, int64_t now);

    /* Optional. Adds to the switch's status. */
    void (*describe)(struct port *port, json_t *status, int64_t now);
};
