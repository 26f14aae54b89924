/* The Ethernet frames that engines and ports exchange. Each holds one UDP datagram over IPv4. */
#pragma once

#include "net/packet.h"
#include "net/udp.h"

enum {
    FRAME_HEADERS_SIZE = PACKET_UDP_HEADERS_SIZE,
    FRAME_SIZE_MAX = FRAME_HEADERS_SIZE + UDP_PAYLOAD_MAX,
};

/* A callback that takes frames. A frame is valid only during the call. */
struct frame_sink {
    void (*take)(void *context, struct span frame);
    void *context;
};

/* Writes a frame around a payload of at most UDP_PAYLOAD_MAX bytes, and returns it. MAC addresses
 * and checksums are left zero. */
static inline struct span frame_wrap(struct address from, struct address to, struct span payload,
                                     char room[FRAME_SIZE_MAX])
{
    packet_write_bare_udp(room, &(struct packet_udp){from, to, payload});
    return (struct span){room, FRAME_HEADERS_SIZE + payload.size};
}

/* Finds the destination and the payload of a frame. Returns false if the frame is too short. */
static inline bool frame_unwrap(struct span frame, struct address *to, struct span *payload)
{
    struct packet_udp udp = {0};
    bool found = packet_read_bare_udp(frame, &udp);
    *to = udp.to;
    *payload = udp.payload;
    return found;
}

/* Returns the sender of a frame that frame_unwrap() accepts. */
static inline struct address frame_source(struct span frame)
{
    struct packet_udp udp = {0};
    packet_read_bare_udp(frame, &udp);
    return udp.from;
}
