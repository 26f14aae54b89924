/* Port mirroring: copies the packets that enter and leave the engine to each running `falcon-swctl
 * capture`, which is called a reader here.
 *
 * While there is a reader, the mirror points the switch's engine pointer at a proxy that wraps the
 * real engine. So it also sees the control plane's packets and register writes. Without a reader it
 * costs nothing. */
#pragma once

#include "net/loop.h"
#include "switch/engine/engine.h"

/* A reader's stream has one of these before each datagram, in the host's byte order. */
struct mirror_record {
    int64_t date;
    uint64_t dropped; /* so far, because the reader was behind */
    uint32_t from_ip;
    uint32_t to_ip;
    uint16_t from_port;
    uint16_t to_port;
    uint16_t size; /* at most UDP_PAYLOAD_MAX */
    uint16_t is_end;
};

/* A reader states this version, because it may be newer than the running switch. */
#define MIRROR_VERSION "falcon-mirror/1"

struct mirror;

/* `engine` is the owner's pointer, and `own` the switch's address. */
struct mirror *mirror_create(struct loop *loop, struct engine **engine, struct address own);

/* Gives the readers a second to take what is left, and restores the owner's pointer. */
void mirror_destroy(struct mirror *mirror);

/* Takes over `fd`, a stream socket. When the reader shuts down its side, it is sent the rest of its
 * backlog, and then a record with `is_end` set. */
bool mirror_add_reader(struct mirror *mirror, int fd, struct error *error);

/* Copies a frame that the switch handles without the engine. */
void mirror_copy(struct mirror *mirror, struct span frame);

/* Call when the owner has destroyed its engine, and put another in its pointer. */
void mirror_follow_load(struct mirror *mirror);
