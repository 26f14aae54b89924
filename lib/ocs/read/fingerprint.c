#include "ocs/read/fingerprint.h"

#include <net/ethernet.h>
#include <netinet/icmp6.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/ip_icmp.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>

#include "base/random.h"
#include "ocs/read/captured.h"

/* So much of a datagram's data tells it from others. */
enum { SAMPLE_SIZE = 64 };

/* What follows the IP headers. */
struct payload {
    uint8_t protocol;
    uint32_t label; /* the IPv4 id, or the IPv6 flow label */
    uint32_t size;
    struct span captured;
    struct span addresses; /* the source and the destination, from the IP header */
};

uint64_t fingerprint_mix(uint64_t hash, struct span bytes)
{
    for (size_t at = 0; at < bytes.size; at += sizeof hash)
        hash = random_mix(hash + 1) ^ bytes_get(bytes.data + at, MIN(sizeof hash, bytes.size - at));
    return random_mix(hash + 1);
}

static void mix_number(struct fingerprint *print, uint32_t high, uint32_t low)
{
    print->content = random_mix(print->content + 1) ^ ((uint64_t)high << 32 | low);
}

/* The IP header's length leaves out Ethernet's padding. It is 0 in a segment of over 64 KiB. */
static struct payload read_ipv4(struct span body, uint32_t wire_size, struct fingerprint *print)
{
    uint32_t header = 4 * (captured_get(body, 0, 1) & 0xf),
             offset = CAPTURED(body, struct ip, ip_off);
    uint32_t size = CAPTURED(body, struct ip, ip_len) ?: wire_size;
    print->id = CAPTURED(body, struct ip, ip_id);
    print->is_numbered = print->id != 0;
    print->hop_limit = (uint8_t)CAPTURED(body, struct ip, ip_ttl);
    print->is_fragment = offset & (IP_MF | IP_OFFMASK);
    print->start = 8 * (offset & IP_OFFMASK);
    print->size = size - MIN(size, header);
    return (struct payload){
        (uint8_t)CAPTURED(body, struct ip, ip_p), print->id, print->size,
        captured_slice(body, header, print->size),
        captured_slice(body, offsetof(struct ip, ip_src), 2 * sizeof(struct in_addr))};
}

static struct payload read_ipv6(struct span body, uint32_t wire_size, struct fingerprint *print)
{
    uint32_t header = sizeof(struct ip6_hdr), length = CAPTURED(body, struct ip6_hdr, ip6_plen);
    uint32_t size = length ? header + length : wire_size,
             next = CAPTURED(body, struct ip6_hdr, ip6_nxt);
    while (header < body.size &&
           (next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING || next == IPPROTO_DSTOPTS)) {
        struct span extension = captured_slice(body, header, sizeof(struct ip6_ext));
        next = CAPTURED(extension, struct ip6_ext, ip6e_nxt);
        header += 8 * (CAPTURED(extension, struct ip6_ext, ip6e_len) + 1);
    }
    if (next == IPPROTO_FRAGMENT) {
        struct span fragment = captured_slice(body, header, sizeof(struct ip6_frag));
        next = CAPTURED(fragment, struct ip6_frag, ip6f_nxt);
        header += sizeof(struct ip6_frag);
        print->id = CAPTURED(fragment, struct ip6_frag, ip6f_ident);
        print->start = CAPTURED(fragment, struct ip6_frag, ip6f_offlg) & ~7U;
        print->is_fragment = print->is_numbered = true;
    }
    print->hop_limit = (uint8_t)CAPTURED(body, struct ip6_hdr, ip6_hlim);
    print->size = size - MIN(size, header);
    return (struct payload){
        (uint8_t)next, CAPTURED(body, struct ip6_hdr, ip6_flow) & 0xfffff, print->size,
        captured_slice(body, header, print->size),
        captured_slice(body, offsetof(struct ip6_hdr, ip6_src), 2 * sizeof(struct in6_addr))};
}

/* Segments that are cut from one have its acknowledgement, window and options, but ids of their
 * own. The options of a SYN do not count, since a router may lower the segment size in them. */
static void read_tcp(struct payload payload, struct fingerprint *print)
{
    struct span tcp = payload.captured;
    uint32_t header = 4 * (captured_get(tcp, offsetof(struct tcphdr, th_flags) - 1, 1) >> 4);
    uint32_t flags = CAPTURED(tcp, struct tcphdr, th_flags),
             sequence = CAPTURED(tcp, struct tcphdr, th_seq);
    print->is_tcp = true;
    print->ports = captured_get(tcp, 0, 4);
    mix_number(print, CAPTURED(tcp, struct tcphdr, th_ack), CAPTURED(tcp, struct tcphdr, th_win));
    if (!(flags & TH_SYN) && header > sizeof(struct tcphdr))
        print->content =
            fingerprint_mix(print->content, captured_slice(tcp, sizeof(struct tcphdr),
                                                           header - sizeof(struct tcphdr)));
    if (header && print->size > header && !(flags & TH_SYN)) {
        print->start = sequence;
        print->size -= header;
        print->header_size = header;
    } else {
        mix_number(print, sequence, payload.label << 8 | flags);
    }
    print->is_numbered |= print->header_size || flags & TH_SYN;
}

/* An ICMP error quotes a packet, which NAT rewrites too, so only its type and code count. */
static void read_icmp(struct payload payload, struct fingerprint *print)
{
    struct span icmp = payload.captured;
    uint32_t type = CAPTURED(icmp, struct icmp6_hdr, icmp6_type);
    bool is_echo = payload.protocol == IPPROTO_ICMP
                       ? type == ICMP_ECHO || type == ICMP_ECHOREPLY
                       : type == ICMP6_ECHO_REQUEST || type == ICMP6_ECHO_REPLY;
    mix_number(print, type, CAPTURED(icmp, struct icmp6_hdr, icmp6_code));
    if (!is_echo)
        return;
    print->ports = CAPTURED(icmp, struct icmp6_hdr, icmp6_id);
    print->is_numbered = true;
    print->content = fingerprint_mix(
        print->content, captured_slice(icmp, offsetof(struct icmp6_hdr, icmp6_seq), SAMPLE_SIZE));
}

static bool is_icmp(struct payload payload)
{
    return payload.protocol == IPPROTO_ICMP || payload.protocol == IPPROTO_ICMPV6;
}

/* UDP's length does not count. So a batch that the host segments, or has coalesced, has the content
 * of its first datagram. */
static void read_datagram(struct payload payload, struct fingerprint *print)
{
    mix_number(print, 0, payload.label);
    if (is_icmp(payload)) {
        read_icmp(payload, print);
        return;
    }
    if (payload.protocol == IPPROTO_UDP) {
        print->is_udp = true;
        print->ports = captured_get(payload.captured, 0, 4);
        print->start = print->header_size = MIN(sizeof(struct udphdr), print->size);
        print->size -= print->header_size;
    }
    print->content = fingerprint_mix(
        print->content, captured_slice(payload.captured, print->header_size, SAMPLE_SIZE));
}

/* Describes an IP packet without regard to what it may hold as a tunnel. */
static struct payload read_packet(uint16_t type, struct span body, uint32_t wire_size,
                                  struct fingerprint *print)
{
    struct payload payload = type == ETHERTYPE_IP ? read_ipv4(body, wire_size, print)
                                                  : read_ipv6(body, wire_size, print);
    if (print->start)
        return payload;
    mix_number(print, type, payload.protocol);
    if (payload.protocol == IPPROTO_TCP)
        read_tcp(payload, print);
    else
        read_datagram(payload, print);
    print->content = random_mix(print->content) | 1;
    print->flow =
        fingerprint_mix((uint64_t)payload.protocol << 32 | print->ports, payload.addresses);
    return payload;
}

static bool shows_ports(struct payload payload)
{
    return payload.captured.size >= (is_icmp(payload) ? offsetof(struct icmp6_hdr, icmp6_seq)
                                                      : offsetof(struct udphdr, uh_ulen));
}

/* An outer packet is segmented as its inner one is, with all headers repeated. So it takes that
 * one's content and range. */
static void read_tunnel(struct payload outer, struct fingerprint *print)
{
    struct tunnel_header header = tunnel_header_read(outer.protocol, outer.captured);
    if (header.size >= outer.size)
        return;
    print->tunnel = header.kind;
    print->inner_size = outer.size - header.size;
    if (header.kind != TUNNEL_READABLE)
        return;
    struct fingerprint inner = {0};
    struct span body = captured_slice(outer.captured, header.size, SIZE_MAX);
    struct payload payload = read_packet(header.type, body, print->inner_size, &inner);
    if (body.size < print->inner_size && !shows_ports(payload)) {
        print->tunnel = TUNNEL_CUT;
        return;
    }
    uint32_t headers =
        header.size + (uint32_t)(payload.captured.data - body.data) + inner.header_size;
    print->inner_flow = inner.flow;
    if (!inner.header_size || inner.is_fragment || headers >= outer.size) {
        mix_number(print, inner.id, inner.start);
        print->content = random_mix(print->content ^ inner.content) | 1;
        print->is_udp = false;
        return;
    }
    print->content = random_mix(inner.content + inner.flow + inner.hop_limit) | 1;
    print->start = inner.start;
    print->size = outer.size - headers;
    print->header_size = headers;
    print->is_udp = inner.is_udp;
}

struct fingerprint fingerprint_of(const struct capture_packet *packet)
{
    struct fingerprint print = {0};
    struct span body = captured_slice(packet->body, 0, packet->cooked.body_limit);
    uint32_t wire_size = (uint32_t)(packet->cooked.ethernet_size - ETHER_HDR_LEN);
    struct payload payload = read_packet(packet->type, body, wire_size, &print);
    if (print.content)
        read_tunnel(payload, &print);
    print.size = MAX(print.size, 1);
    return print;
}
