#include "switch/engine/frame.h"

#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <string.h>

struct __attribute__((packed)) headers {
    struct ether_header ethernet;
    struct iphdr ip;
    struct udphdr udp;
};

_Static_assert(sizeof(struct headers) == FRAME_HEADERS_SIZE, "the headers have no padding");

struct span frame_wrap(struct address from, struct address to, struct span payload,
                       char room[FRAME_SIZE_MAX])
{
    size_t udp_length = sizeof(struct udphdr) + payload.size;
    struct headers headers = {
        .ethernet = {.ether_type = htons(ETHERTYPE_IP)},
        .ip = {.version = IPVERSION,
               .ihl = sizeof(struct iphdr) / 4,
               .tot_len = htons((uint16_t)(sizeof(struct iphdr) + udp_length)),
               .ttl = IPDEFTTL,
               .protocol = IPPROTO_UDP,
               .saddr = htonl(from.ip),
               .daddr = htonl(to.ip)},
        .udp = {.source = htons(from.port),
                .dest = htons(to.port),
                .len = htons((uint16_t)udp_length)},
    };
    memcpy(room, &headers, sizeof headers);
    memcpy(room + sizeof headers, payload.data, payload.size);
    return (struct span){room, sizeof headers + payload.size};
}

bool frame_unwrap(struct span frame, struct address *to, struct span *payload)
{
    struct headers headers;
    if (frame.size < sizeof headers)
        return false;
    memcpy(&headers, frame.data, sizeof headers);
    size_t udp_length = ntohs(headers.udp.len);
    if (udp_length < sizeof headers.udp ||
        udp_length - sizeof headers.udp > frame.size - sizeof headers)
        return false;
    *to = (struct address){ntohl(headers.ip.daddr), ntohs(headers.udp.dest)};
    *payload = (struct span){frame.data + sizeof headers, udp_length - sizeof headers.udp};
    return true;
}

struct address frame_source(struct span frame)
{
    struct headers headers;
    memcpy(&headers, frame.data, sizeof headers);
    return (struct address){ntohl(headers.ip.saddr), ntohs(headers.udp.source)};
}
