/* Records of the control plane's register writes and program loads. A capture holds them among its
 * packets, so that a replay can repeat them. Each is a JSON object of format falcon-note/1, in a
 * datagram to port 0, where no switch listens. */
#pragma once

#include <jansson.h>

#include "net/packet.h"
#include "switch/engine/engine.h"

/* These return a new record: of a register write, and of the load of a program with this epoch. */
json_t *control_record_write(const char *name, uint32_t index, uint64_t value);
json_t *control_record_load(uint64_t epoch);

/* Returns the record that a datagram holds, or NULL. */
json_t *control_record_parse(const struct packet_udp *datagram);

/* Returns whether the record is of a load, and gives its epoch. */
bool control_record_is_load(const json_t *record, uint64_t *epoch);

/* Repeats a recorded register write. Ignores any other record. */
void control_record_apply(const json_t *record, struct engine *engine);
