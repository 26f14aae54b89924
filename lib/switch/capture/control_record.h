/* What the control plane does to the program other than by packets, as packets in a capture, so
 * that a replay can do the same. A note is JSON in a datagram to port 0, where no switch listens.
 */
#pragma once

#include <jansson.h>

#include "net/packet.h"
#include "switch/engine/engine.h"

/* A register was written; or a program was loaded, and has this epoch. */
json_t *control_record_write(const char *name, uint32_t index, uint64_t value);
json_t *control_record_load(uint64_t epoch);

/* The note that a datagram holds, or NULL. */
json_t *control_record_parse(const struct packet_udp *datagram);

/* False if it is a note of another kind. */
bool control_record_is_load(const json_t *note, uint64_t *epoch);

/* Repeats the write, if it is a note of one. */
void control_record_apply(const json_t *note, struct engine *engine);
