/* A packet dissector: describes captured packets as JSON, for `falcon-swctl decode`. It also
 * converts between captured packets and UDP datagrams. */
#pragma once

#include <jansson.h>

#include "net/capture.h"
#include "net/packet.h"

/* Finds the datagram in a packet. Returns false unless it is a whole UDP datagram over IPv4. */
bool dissect_udp(const struct capture_packet *packet, struct packet_udp *datagram);

/* Returns all fields of a Falcon packet, and a summary of any other. `number` counts from 1. */
json_t *dissect_describe(const struct capture_packet *packet, uint64_t number);

/* Writes a datagram of at most UDP_PAYLOAD_MAX as the frame that a wire would carry. Its MAC
 * addresses are made from its IP addresses. */
void dissect_record(struct capture_writer *writer, int64_t date, const struct packet_udp *datagram,
                    struct buf *out);
