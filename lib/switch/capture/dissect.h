/* Between captured packets and the switch's datagrams. */
#pragma once

#include <jansson.h>

#include "net/capture.h"
#include "net/packet.h"

/* False unless the packet is a whole UDP datagram over IPv4. */
bool dissect_udp(const struct capture_packet *packet, struct packet_udp *datagram);

/* Falcon's packets in full, and a summary of any other. `number` counts from 1. */
json_t *dissect_describe(const struct capture_packet *packet, uint64_t number);

/* Writes a datagram of at most UDP_PAYLOAD_MAX as the frame that a wire would carry. Its MAC
 * addresses are made from its IP addresses. */
void dissect_record(struct capture_writer *writer, int64_t date, const struct packet_udp *datagram,
                    struct buf *out);
