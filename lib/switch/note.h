/* What the control plane does to the program other than by packets, as packets in a capture, so
 * that a replay can do the same. A note is JSON in a datagram to port 0, where no switch listens.
 */
#pragma once

#include <jansson.h>

#include "net/packet.h"
#include "switch/engine.h"

/* A register was written; or a program was loaded, and has this epoch. */
json_t *note_of_write(const char *name, uint32_t index, uint64_t value);
json_t *note_of_load(uint64_t epoch);

/* The note that a datagram holds, or NULL. */
json_t *note_read(const struct packet_udp *datagram);

/* False if it is a note of another kind. */
bool note_is_load(const json_t *note, uint64_t *epoch);

/* Repeats the write, if it is a note of one. */
void note_apply(const json_t *note, struct engine *engine);
