/* The Ethernet frames that engines and ports exchange. */
#pragma once

#include "base/buf.h"
#include "net/udp.h"

enum {
    FRAME_HEADERS_SIZE = 14 + 20 + 8, /* Ethernet, IPv4 and UDP */
    FRAME_SIZE_MAX = FRAME_HEADERS_SIZE + UDP_PAYLOAD_MAX,
};

/* Takes a frame, which is valid only during the call. */
struct frame_sink {
    void (*take)(void *context, struct span frame);
    void *context;
};

/* Writes a frame around a datagram of at most UDP_PAYLOAD_MAX bytes, and returns it. MAC addresses
 * and checksums are left zero. */
struct span frame_wrap(struct address from, struct address to, struct span payload,
                       char room[FRAME_SIZE_MAX]);

/* Finds the datagram in a frame. Bytes beyond its UDP length are padding. */
bool frame_unwrap(struct span frame, struct address *to, struct span *payload);

/* Of a frame that unwraps. */
struct address frame_source(struct span frame);
