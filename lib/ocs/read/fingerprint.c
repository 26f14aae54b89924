#include "ocs/read/fingerprint.h"

#include <net/ethernet.h>
#include <netinet/icmp6.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/ip_icmp.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <sys/param.h>

#include "base/bytes.h"
#include "base/random.h"

enum { SAMPLE_SIZE = 64 }; /* of a datagram's data, which is enough to tell datagrams apart */

/* What follows the IP headers. */
struct payload {
    uint8_t protocol;
    uint32_t label;       /* the IPv4 id, or the IPv6 flow label */
    struct span captured; /* may be less than fingerprint.size */
};

static struct span slice(struct span bytes, size_t start, size_t size)
{
    start = MIN(start, bytes.size);
    return (struct span){bytes.data + start, MIN(size, bytes.size - start)};
}

/* A field that was not captured is 0. */
static uint32_t get(struct span bytes, size_t offset, size_t width)
{
    return offset + width <= bytes.size ? (uint32_t)bytes_get(bytes.data + offset, width) : 0;
}

#define GET(bytes, type, member) get(bytes, offsetof(type, member), sizeof(((type *)0)->member))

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
    uint32_t header = 4 * (get(body, 0, 1) & 0xf), offset = GET(body, struct ip, ip_off);
    uint32_t size = GET(body, struct ip, ip_len) ?: wire_size;
    print->id = GET(body, struct ip, ip_id);
    print->is_numbered = print->id != 0;
    print->hop_limit = (uint8_t)GET(body, struct ip, ip_ttl);
    print->is_fragment = offset & (IP_MF | IP_OFFMASK);
    print->start = 8 * (offset & IP_OFFMASK);
    print->size = size - MIN(size, header);
    return (struct payload){(uint8_t)GET(body, struct ip, ip_p), print->id,
                            slice(body, header, print->size)};
}

static struct payload read_ipv6(struct span body, uint32_t wire_size, struct fingerprint *print)
{
    uint32_t header = sizeof(struct ip6_hdr), length = GET(body, struct ip6_hdr, ip6_plen);
    uint32_t size = length ? header + length : wire_size, next = GET(body, struct ip6_hdr, ip6_nxt);
    while (header < body.size &&
           (next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING || next == IPPROTO_DSTOPTS)) {
        struct span extension = slice(body, header, sizeof(struct ip6_ext));
        next = GET(extension, struct ip6_ext, ip6e_nxt);
        header += 8 * (GET(extension, struct ip6_ext, ip6e_len) + 1);
    }
    if (next == IPPROTO_FRAGMENT) {
        struct span fragment = slice(body, header, sizeof(struct ip6_frag));
        next = GET(fragment, struct ip6_frag, ip6f_nxt);
        header += sizeof(struct ip6_frag);
        print->id = GET(fragment, struct ip6_frag, ip6f_ident);
        print->start = GET(fragment, struct ip6_frag, ip6f_offlg) & ~7U;
        print->is_fragment = print->is_numbered = true;
    }
    print->hop_limit = (uint8_t)GET(body, struct ip6_hdr, ip6_hlim);
    print->size = size - MIN(size, header);
    return (struct payload){(uint8_t)next, GET(body, struct ip6_hdr, ip6_flow) & 0xfffff,
                            slice(body, header, print->size)};
}

/* Segments that are cut from one have its acknowledgement, window and options, but ids of their
 * own. The options of a SYN do not count, since a router may lower the segment size in them. */
static void read_tcp(struct payload payload, struct fingerprint *print)
{
    struct span tcp = payload.captured;
    uint32_t header = 4 * (get(tcp, offsetof(struct tcphdr, th_flags) - 1, 1) >> 4);
    uint32_t flags = GET(tcp, struct tcphdr, th_flags), sequence = GET(tcp, struct tcphdr, th_seq);
    print->is_tcp = true;
    print->ports = get(tcp, 0, 4);
    mix_number(print, GET(tcp, struct tcphdr, th_ack), GET(tcp, struct tcphdr, th_win));
    if (!(flags & TH_SYN) && header > sizeof(struct tcphdr))
        print->content = fingerprint_mix(
            print->content, slice(tcp, sizeof(struct tcphdr), header - sizeof(struct tcphdr)));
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
    uint32_t type = GET(icmp, struct icmp6_hdr, icmp6_type);
    bool is_echo = payload.protocol == IPPROTO_ICMP
                       ? type == ICMP_ECHO || type == ICMP_ECHOREPLY
                       : type == ICMP6_ECHO_REQUEST || type == ICMP6_ECHO_REPLY;
    mix_number(print, type, GET(icmp, struct icmp6_hdr, icmp6_code));
    if (!is_echo)
        return;
    print->ports = GET(icmp, struct icmp6_hdr, icmp6_id);
    print->is_numbered = true;
    print->content = fingerprint_mix(
        print->content, slice(icmp, offsetof(struct icmp6_hdr, icmp6_seq), SAMPLE_SIZE));
}

static void read_datagram(struct payload payload, struct fingerprint *print)
{
    struct span data = payload.captured;
    mix_number(print, 0, payload.label);
    if (payload.protocol == IPPROTO_ICMP || payload.protocol == IPPROTO_ICMPV6) {
        read_icmp(payload, print);
        return;
    }
    if (payload.protocol == IPPROTO_UDP) {
        print->ports = get(data, 0, 4);
        mix_number(print, 0, GET(data, struct udphdr, uh_ulen));
        data = slice(data, sizeof(struct udphdr), SAMPLE_SIZE);
    }
    print->content = fingerprint_mix(print->content, slice(data, 0, SAMPLE_SIZE));
}

struct fingerprint fingerprint_of(const struct capture_packet *packet)
{
    struct fingerprint print = {0};
    struct span body = slice(packet->body, 0, packet->cooked.body_limit);
    uint32_t wire_size = (uint32_t)(packet->cooked.ethernet_size - ETHER_HDR_LEN);
    struct payload payload = packet->type == ETHERTYPE_IP ? read_ipv4(body, wire_size, &print)
                                                          : read_ipv6(body, wire_size, &print);
    if (!print.start) {
        mix_number(&print, packet->type, payload.protocol);
        if (payload.protocol == IPPROTO_TCP)
            read_tcp(payload, &print);
        else
            read_datagram(payload, &print);
        print.content = random_mix(print.content) | 1;
    }
    print.size = MAX(print.size, 1);
    return print;
}
