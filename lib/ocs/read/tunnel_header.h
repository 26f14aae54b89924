/* Recognises the headers of tunnels: VXLAN, Geneve, GRE and IP in IP, whose packets can be read,
 * and WireGuard, ESP and OpenVPN, whose packets cannot. */
#pragma once

#include <stdint.h>

#include "base/buf.h"

enum tunnel_kind {
    TUNNEL_NONE,
    TUNNEL_READABLE,
    TUNNEL_CUT, /* a readable one, of which too little was captured */
    TUNNEL_ENCRYPTED,
};

struct tunnel_header {
    enum tunnel_kind kind;
    uint16_t type; /* of a readable one: the EtherType of the inner packet, which is IPv4 or IPv6 */
    /* Of all that comes before that packet; of a cut one, as far as it is known; and of an
     * encrypted one, the least that the tunnel adds. */
    uint32_t size;
};

/* `payload` is what was captured after the outer IP headers, which name `protocol`. */
struct tunnel_header tunnel_header_read(uint8_t protocol, struct span payload);
