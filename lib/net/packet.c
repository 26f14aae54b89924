#include "net/packet.h"

#include <net/ethernet.h>
#include <net/if_arp.h>
#include <netinet/ip.h>
#include <netinet/ip_icmp.h>
#include <stdio.h>

#include "net/checksum.h"

enum { IP_SIZE = 20, IPV6_SIZE = 40, UDP_SIZE = 8, ICMP_SIZE = 8, VLAN_SIZE = 4 };

/* Offsets in each header. */
enum { IPV4_LENGTH = 2, IPV4_FRAGMENT = 6, IPV4_PROTOCOL = 9, IPV4_FROM = 12, IPV4_TO = 16 };
enum { IPV6_LENGTH = 4, IPV6_PROTOCOL = 6, IPV6_ADDRESSES = 8 };
enum { UDP_SUM = 6, TCP_SUM = 16, ICMP_SUM = 2 };
enum { ARP_OP = 6, ARP_SENDER = 8, ARP_SENDER_IP = 14, ARP_TARGET = 18, ARP_TARGET_IP = 24 };

/* How an ARP packet starts: Ethernet, IPv4, and the sizes of their addresses. */
#define ARP_KIND UINT64_C(0x000108000604)

struct packet_mac_text packet_format_mac(uint64_t mac)
{
    uint8_t b[ETH_ALEN];
    struct packet_mac_text out;
    bytes_put(b, sizeof b, mac);
    snprintf(out.text, sizeof out.text, "%02x:%02x:%02x:%02x:%02x:%02x", b[0], b[1], b[2], b[3],
             b[4], b[5]);
    return out;
}

bool packet_read_ip(struct span bytes, struct packet_ip *ip)
{
    const char *at = bytes.data;
    if (bytes.size < IP_SIZE || (uint8_t)at[0] >> 4 != IPVERSION)
        return false;
    size_t header = 4 * (size_t)(at[0] & 15);
    size_t length = bytes_get(at + IPV4_LENGTH, 2);
    if (header < IP_SIZE || header > length || header > bytes.size)
        return false;
    bool cut = length > bytes.size;
    *ip = (struct packet_ip){
        .from = (uint32_t)bytes_get(at + IPV4_FROM, 4),
        .to = (uint32_t)bytes_get(at + IPV4_TO, 4),
        .protocol = (uint8_t)at[IPV4_PROTOCOL],
        .fragment = bytes_get(at + IPV4_FRAGMENT, 2) & (IP_MF | IP_OFFMASK),
        .cut = cut,
        .header = {at, header},
        .payload = {at + header, (cut ? bytes.size : length) - header},
    };
    return true;
}

bool packet_read_udp(const struct packet_ip *ip, struct packet_udp *udp)
{
    return ip->protocol == IPPROTO_UDP && !ip->fragment && ip->payload.size >= UDP_SIZE &&
           packet_read_udp_header(ip->payload, ip->from, ip->to, udp);
}

/* A checksum that is left to the device holds the sum of the pseudo-header alone. */
bool packet_udp_is_intact(const struct packet_ip *ip, const struct packet_udp *udp)
{
    struct span datagram = {ip->payload.data, UDP_SIZE + udp->payload.size};
    uint64_t pseudo = (uint64_t)ip->from + ip->to + IPPROTO_UDP + datagram.size;
    uint64_t stated = bytes_get(datagram.data + UDP_SUM, 2);
    return checksum_of(ip->header) == UINT16_MAX &&
           (checksum_finish(pseudo + checksum_of(datagram)) == 0 || stated == 0 ||
            stated == checksum_fold(pseudo));
}

/* In UDP, 0 means that there is no checksum. */
static uint16_t finish_transport(uint64_t sum, uint8_t protocol)
{
    uint16_t checksum = checksum_finish(sum);
    return checksum || protocol != IPPROTO_UDP ? checksum : UINT16_MAX;
}

struct segment {
    uint8_t protocol;
    struct span addresses;
    struct span bytes;
};

static bool find_segment(uint16_t type, struct span bytes, struct segment *segment)
{
    struct packet_ip ip;
    if (type == ETHERTYPE_IP && packet_read_ip(bytes, &ip)) {
        *segment = (struct segment){ip.protocol, {bytes.data + IPV4_FROM, 8}, ip.payload};
        return !ip.fragment && !ip.cut;
    }
    if (type != ETHERTYPE_IPV6 || bytes.size < IPV6_SIZE)
        return false;
    *segment = (struct segment){(uint8_t)bytes.data[IPV6_PROTOCOL],
                                {bytes.data + IPV6_ADDRESSES, 32},
                                {bytes.data + IPV6_SIZE, bytes_get(bytes.data + IPV6_LENGTH, 2)}};
    return segment->bytes.size <= bytes.size - IPV6_SIZE;
}

/* A complete checksum that happens to equal the pseudo-header's sum is rewritten unchanged. */
void packet_complete_checksum(char *frame, size_t size)
{
    size_t start = PACKET_ETHERNET_SIZE;
    while (start + VLAN_SIZE <= size && (bytes_get(frame + start - 2, 2) == ETH_P_8021Q ||
                                         bytes_get(frame + start - 2, 2) == ETH_P_8021AD))
        start += VLAN_SIZE;
    struct segment segment;
    if (start > size ||
        !find_segment((uint16_t)bytes_get(frame + start - 2, 2),
                      (struct span){frame + start, size - start}, &segment) ||
        (segment.protocol != IPPROTO_TCP && segment.protocol != IPPROTO_UDP))
        return;
    size_t offset = segment.protocol == IPPROTO_TCP ? TCP_SUM : UDP_SUM;
    if (segment.bytes.size < offset + 2)
        return;
    char *field = frame + (segment.bytes.data - frame) + offset;
    uint64_t pseudo = segment.bytes.size + segment.protocol + checksum_of(segment.addresses);
    if (bytes_get(field, 2) == checksum_fold(pseudo))
        bytes_put(field, 2, finish_transport(checksum_of(segment.bytes), segment.protocol));
}

static char *write_ethernet(char *frame, struct packet_macs macs, uint16_t type)
{
    bytes_put(frame, 8, macs.to << 16 | macs.from >> 32);
    bytes_put(frame + 8, 4, macs.from);
    bytes_put(frame + 12, 2, type);
    return frame + PACKET_ETHERNET_SIZE;
}

/* Checksums are computed from the values, because reading back what was just written would stall.
 * A `bare` header has no flags and no checksum. */
static inline char *write_ip(char *at, uint32_t from, uint32_t to, uint8_t protocol,
                             size_t payload_size, bool bare)
{
    uint64_t start = UINT64_C(0x4500) << 16 | (IP_SIZE + payload_size);
    uint64_t middle = (uint64_t)IPDEFTTL << 8 | protocol;
    bytes_put(at, 8, start << 32 | (bare ? 0 : IP_DF));
    bytes_put(at + 8, 4,
              middle << 16 | (bare ? 0 : checksum_finish(start + IP_DF + middle + from + to)));
    bytes_put(at + IPV4_FROM, 8, (uint64_t)from << 32 | to);
    return at + IP_SIZE;
}

static inline void write_udp(char *frame, struct packet_macs macs, const struct packet_udp *udp,
                             bool bare)
{
    uint64_t length = UDP_SIZE + udp->payload.size;
    uint64_t ports = (uint64_t)udp->from.port << 16 | udp->to.port;
    uint64_t sum = 2 * length + udp->from.ip + udp->to.ip + IPPROTO_UDP + ports;
    uint16_t checksum = bare ? 0 : finish_transport(sum + checksum_of(udp->payload), IPPROTO_UDP);
    char *at = write_ip(write_ethernet(frame, macs, ETHERTYPE_IP), udp->from.ip, udp->to.ip,
                        IPPROTO_UDP, length, bare);
    bytes_put(at, 8, ports << 32 | length << 16 | checksum);
    memcpy(at + UDP_SIZE, udp->payload.data, udp->payload.size);
}

void packet_write_udp(char *frame, struct packet_macs macs, const struct packet_udp *udp)
{
    write_udp(frame, macs, udp, false);
}

void packet_write_bare_udp(char *frame, const struct packet_udp *udp)
{
    write_udp(frame, (struct packet_macs){0}, udp, true);
}

bool packet_is_ping(const struct packet_ip *ip)
{
    return ip->protocol == IPPROTO_ICMP && !ip->fragment && !ip->cut &&
           ip->header.size == IP_SIZE && ip->payload.size >= ICMP_SIZE &&
           bytes_get(ip->payload.data, 2) == ICMP_ECHO << 8 &&
           checksum_of(ip->header) == UINT16_MAX && checksum_of(ip->payload) == UINT16_MAX;
}

void packet_write_pong(char *frame, struct packet_macs macs, const struct packet_ip *ping)
{
    size_t size = ping->payload.size;
    char *at = write_ip(write_ethernet(frame, macs, ETHERTYPE_IP), ping->to, ping->from,
                        IPPROTO_ICMP, size, false);
    memcpy(at, ping->payload.data, size);
    bytes_put(at, 4, (uint64_t)ICMP_ECHOREPLY << 24);
    bytes_put(at + ICMP_SUM, 2, checksum_finish(checksum_of((struct span){at, size})));
}

bool packet_read_arp(struct span bytes, struct packet_arp *arp)
{
    const char *at = bytes.data;
    if (bytes.size < PACKET_ARP_SIZE - PACKET_ETHERNET_SIZE || bytes_get(at, 6) != ARP_KIND)
        return false;
    uint64_t op = bytes_get(at + ARP_OP, 2);
    *arp = (struct packet_arp){op == ARPOP_REPLY, bytes_get(at + ARP_SENDER, ETH_ALEN),
                               (uint32_t)bytes_get(at + ARP_SENDER_IP, 4),
                               bytes_get(at + ARP_TARGET, ETH_ALEN),
                               (uint32_t)bytes_get(at + ARP_TARGET_IP, 4)};
    return op == ARPOP_REQUEST || op == ARPOP_REPLY;
}

void packet_write_arp(char *frame, const struct packet_arp *arp)
{
    struct packet_macs macs = {arp->is_reply ? arp->target_mac : PACKET_BROADCAST, arp->sender_mac};
    char *at = write_ethernet(frame, macs, ETHERTYPE_ARP);
    bytes_put(at, 6, ARP_KIND);
    bytes_put(at + ARP_OP, 2, arp->is_reply ? ARPOP_REPLY : ARPOP_REQUEST);
    bytes_put(at + ARP_SENDER, ETH_ALEN, arp->sender_mac);
    bytes_put(at + ARP_SENDER_IP, 4, arp->sender_ip);
    bytes_put(at + ARP_TARGET, ETH_ALEN, arp->target_mac);
    bytes_put(at + ARP_TARGET_IP, 4, arp->target_ip);
}
