#include "switch/capture/dissect.h"

#include <arpa/inet.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>

#include "base/mem.h"
#include "switch/capture/control_record.h"
#include "switch/capture/datagram.h"

bool dissect_udp(const struct capture_packet *packet, struct packet_udp *datagram)
{
    struct packet_ip ip;
    return packet->type == ETHERTYPE_IP && packet_read_ip(packet->body, &ip) &&
           packet_read_udp(&ip, datagram);
}

static json_t *protocol_name(uint8_t number)
{
    static const char *const names[] = {
        [IPPROTO_ICMP] = "icmp", [IPPROTO_IGMP] = "igmp",    [IPPROTO_TCP] = "tcp",
        [IPPROTO_UDP] = "udp",   [IPPROTO_ICMPV6] = "icmp6",
    };
    return number < ARRAY_LENGTH(names) && names[number] ? json_string(names[number])
                                                         : json_sprintf("ip-%u", number);
}

/* `port` is NULL, or points at one in the packet. */
static json_t *endpoint(int family, const void *ip, const char *port)
{
    char text[INET6_ADDRSTRLEN];
    inet_ntop(family, ip, text, sizeof text);
    if (!port)
        return json_string(text);
    return json_sprintf(family == AF_INET6 ? "[%s]:%u" : "%s:%u", text,
                        (unsigned)bytes_get(port, 2));
}

static json_t *describe_ends(int family, const void *from, const void *to, uint8_t protocol,
                             struct span payload)
{
    bool ported = (protocol == IPPROTO_TCP || protocol == IPPROTO_UDP) && payload.size >= 4;
    return json_pack("{so so so}", "protocol", protocol_name(protocol), "from",
                     endpoint(family, from, ported ? payload.data : NULL), "to",
                     endpoint(family, to, ported ? payload.data + 2 : NULL));
}

static json_t *describe_network(const struct capture_packet *packet)
{
    struct packet_ip ip;
    struct packet_arp arp;
    struct ip6_hdr six;
    if (packet->type == ETHERTYPE_IP && packet_read_ip(packet->body, &ip)) {
        uint32_t ends[] = {htonl(ip.from), htonl(ip.to)};
        return describe_ends(AF_INET, &ends[0], &ends[1], ip.protocol,
                             ip.fragment ? span_of("") : ip.payload);
    }
    if (packet->type == ETHERTYPE_IPV6 && packet->body.size >= sizeof six) {
        memcpy(&six, packet->body.data, sizeof six);
        return describe_ends(AF_INET6, &six.ip6_src, &six.ip6_dst, six.ip6_nxt,
                             span_skip(packet->body, sizeof six));
    }
    if (packet->type == ETHERTYPE_ARP && packet_read_arp(packet->body, &arp)) {
        uint32_t ends[] = {htonl(arp.sender_ip), htonl(arp.target_ip)};
        return json_pack("{ss so so}", "protocol", "arp", "from", endpoint(AF_INET, &ends[0], NULL),
                         "to", endpoint(AF_INET, &ends[1], NULL));
    }
    return json_pack("{so}", "protocol",
                     packet->type ? json_sprintf("ether-0x%04x", packet->type)
                                  : json_string("unknown"));
}

static void add_contents(json_t *line, const struct packet_udp *datagram)
{
    json_t *record = control_record_parse(datagram);
    json_auto_t *fields = record ? record : datagram_describe(datagram->payload);
    if (!fields)
        return;
    json_object_set_new(line, "protocol", json_string(record ? "falcon-note" : "falcon"));
    json_object_update_missing(line, fields);
}

json_t *dissect_describe(const struct capture_packet *packet, uint64_t number)
{
    json_t *line =
        json_pack("{ss sI sI sI}", "format", "falcon-packet/1", "number", (json_int_t)number,
                  "time_ns", (json_int_t)packet->date, "size_bytes", (json_int_t)packet->wire_size);
    if (packet->vlan >= 0)
        json_object_set_new(line, "vlan", json_integer(packet->vlan));
    json_object_update_new(line, describe_network(packet));
    struct packet_udp datagram;
    if (dissect_udp(packet, &datagram))
        add_contents(line, &datagram);
    return line;
}

void dissect_record(struct capture_writer *writer, int64_t date, const struct packet_udp *datagram,
                    struct buf *out)
{
    char frame[FRAME_SIZE_MAX];
    packet_write_udp(
        frame,
        (struct packet_macs){packet_mac_for(datagram->to.ip), packet_mac_for(datagram->from.ip)},
        datagram);
    capture_write(writer, date,
                  (struct span){frame, PACKET_UDP_HEADERS_SIZE + datagram->payload.size}, out);
}
