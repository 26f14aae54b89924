/* Decodes Falcon's datagrams as they appear in a capture. Unlike wire_decode(), it accepts any
 * version of the protocol, and any access token (falcon/proto/key.h). */
#pragma once

#include <jansson.h>

#include "falcon/proto/wire.h"

/* Like wire_decode(), but accepts any token and gives it in `*token`. Returns the protocol's
 * version, or 0 if the datagram is not Falcon's. */
unsigned datagram_open(struct span payload, uint64_t *token, struct wire_packet *packet);

/* Returns a copy, in another version, of a datagram that datagram_open() accepts. */
struct span datagram_convert(struct span payload, unsigned version, char room[WIRE_SIZE_MAX]);

/* Whether the switch sends packets of this kind, rather than takes them. */
bool datagram_is_reply(const struct wire_packet *packet);

/* Returns the datagram's fields but for its token, or NULL if it is not Falcon's. */
json_t *datagram_describe(struct span payload);
