/* The compiled P4 program, with no network: packets go in, and its replies are kept. */
#pragma once

#include "falcon/proto/wire.h"
#include "switch/control_plane.h"

#define RIG_TOKEN UINT64_C(0x0123456789abcdef)
#define RIG_ADDRESS ((struct address){0x0a000001, 7411})

struct rig_reply {
    struct address to;
    struct wire_packet packet;
};

struct rig {
    struct engine *engine;
    struct rig_reply *replies; /* to the last packet */
    size_t reply_count;
};

/* Host number `n` has an address and a port that no other has. */
struct address rig_host(uint8_t n);

/* On the reference engine, or on another. */
void rig_start(struct rig *rig);
void rig_start_on(struct rig *rig, const struct engine_kind *kind);
void rig_stop(struct rig *rig);

/* The frame in which a host would send a packet. */
struct span rig_frame(struct address from, const struct wire_packet *packet,
                      char room[FRAME_SIZE_MAX]);

/* Fails the test unless `frame` is a well-formed reply. */
struct rig_reply rig_read_reply(struct span frame);

void rig_send_frame(struct rig *rig, struct span frame);
void rig_send(struct rig *rig, struct address from, const struct wire_packet *packet);

void rig_set(const struct rig *rig, const char *name, uint64_t value);
