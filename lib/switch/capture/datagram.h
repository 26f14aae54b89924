/* Falcon's datagrams, for an onlooker who does not know the token. */
#pragma once

#include <jansson.h>

#include "falcon/proto/wire.h"

/* As wire_decode(), with whatever token the datagram bears, and for any version that a capture may
 * hold. Returns the version, or 0. */
unsigned datagram_open(struct span payload, uint64_t *token, struct wire_packet *packet);

/* Copies a datagram that datagram_open() accepts, as one of another version. */
struct span datagram_convert(struct span payload, unsigned version, char room[WIRE_SIZE_MAX]);

/* Whether the switch sends packets of this kind, rather than takes them. */
bool datagram_is_reply(const struct wire_packet *packet);

/* Its fields, but for the token. NULL if it is not Falcon's. */
json_t *datagram_describe(struct span payload);
