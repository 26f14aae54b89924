/* Copies what goes in and out of the engine to those who capture it.
 *
 * While anyone does, the mirror stands in for the engine in its owner's pointer. So it sees the
 * control plane's packets and writes too, and costs nothing at other times. */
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

/* The reader names this, as it may be newer than the running switch. */
#define MIRROR_VERSION "falcon-mirror/1"

struct mirror;

/* `engine` is the owner's pointer, and `own` the switch's address. */
struct mirror *mirror_create(struct loop *loop, struct engine **engine, struct address own);

/* Gives the readers a moment to take what is left, and the owner its engine back. */
void mirror_destroy(struct mirror *mirror);

/* Takes over `fd`, a stream socket. Once the reader shuts down its side, it gets the rest and a
 * record that is the end. */
bool mirror_add_reader(struct mirror *mirror, int fd, struct error *error);

/* For a frame that the engine is not given. */
void mirror_copy(struct mirror *mirror, struct span frame);

/* Call when the owner has destroyed its engine, and put another in its pointer. */
void mirror_follow_load(struct mirror *mirror);

/* An engine that only tells the readers of writes, for stating settings that are in force. NULL if
 * there are no readers. */
struct engine *mirror_listener(struct mirror *mirror);
