/* Reads and writes Ethernet, ARP, IPv4, UDP and ping packets, with their checksums. Does no I/O.
 *
 * A MAC address is a number of 48 bits. */
#pragma once

#include "base/buf.h"
#include "base/bytes.h"
#include "net/address.h"

enum {
    PACKET_ETHERNET_SIZE = 14,
    PACKET_ARP_SIZE = PACKET_ETHERNET_SIZE + 28,
    PACKET_UDP_HEADERS_SIZE = PACKET_ETHERNET_SIZE + 20 + 8,
    PACKET_SIZE_MAX = PACKET_ETHERNET_SIZE + 2 * 4 + 1500, /* with two VLAN tags */
};

#define PACKET_BROADCAST UINT64_C(0xffffffffffff)

struct packet_macs {
    uint64_t to;
    uint64_t from;
};

struct packet_mac_text {
    char text[sizeof "ff:ff:ff:ff:ff:ff"];
};

struct packet_mac_text packet_format_mac(uint64_t mac);

/* A locally administered address, for something that has only an IP address. */
static inline uint64_t packet_mac_for(uint32_t ip)
{
    return UINT64_C(0x02fa00000000) | ip;
}

static inline bool packet_is_group(uint64_t mac)
{
    return mac >> 40 & 1;
}

/* These two want a frame of at least PACKET_ETHERNET_SIZE. */
static inline struct packet_macs packet_macs_of(struct span frame)
{
    return (struct packet_macs){bytes_get(frame.data, 8) >> 16,
                                bytes_get(frame.data + 4, 8) & PACKET_BROADCAST};
}

static inline uint16_t packet_type_of(struct span frame)
{
    return (uint16_t)bytes_get(frame.data + 12, 2);
}

struct packet_ip {
    uint32_t from;
    uint32_t to;
    uint8_t protocol;
    bool fragment;
    bool cut; /* the payload is only the start of what the header promises */
    struct span header;
    struct span payload; /* without the link's padding */
};

/* `bytes` start at the IPv4 header. Checks lengths, and no checksum. */
bool packet_read_ip(struct span bytes, struct packet_ip *ip);

struct packet_udp {
    struct address from;
    struct address to;
    struct span payload;
};

/* `bytes` start with a whole UDP header. Returns false if they lack some of the payload. */
static inline bool packet_read_udp_header(struct span bytes, uint32_t from, uint32_t to,
                                          struct packet_udp *udp)
{
    enum { AT_FROM = 0, AT_TO = 2, AT_LENGTH = 4, SIZE = 8 };
    size_t length = bytes_get(bytes.data + AT_LENGTH, 2);
    if (length < SIZE || length > bytes.size)
        return false;
    *udp = (struct packet_udp){{from, (uint16_t)bytes_get(bytes.data + AT_FROM, 2)},
                               {to, (uint16_t)bytes_get(bytes.data + AT_TO, 2)},
                               {bytes.data + SIZE, length - SIZE}};
    return true;
}

/* False unless `ip` holds a whole datagram. Checks no checksum. */
bool packet_read_udp(const struct packet_ip *ip, struct packet_udp *udp);

/* Checks both checksums of a packet that packet_read_udp() accepts. A UDP checksum that the sender
 * has left to its device passes: a virtual device never fills it in, nor damages a packet. */
bool packet_udp_is_intact(const struct packet_ip *ip, const struct packet_udp *udp);

/* Fills in a TCP or UDP checksum that the sender left to its device (checksum offload). The next
 * host would otherwise drop the packet as damaged. */
void packet_complete_checksum(char *frame, size_t size);

/* Writes PACKET_UDP_HEADERS_SIZE bytes, and the payload. */
void packet_write_udp(char *frame, struct packet_macs macs, const struct packet_udp *udp);

/* A bare frame never reaches a wire, so it has zero for its MAC addresses and checksums. The reader
 * takes the headers' kinds and sizes for granted, and returns false if the datagram is cut short.
 * Bytes beyond the UDP length are padding. */
void packet_write_bare_udp(char *frame, const struct packet_udp *udp);

static inline bool packet_read_bare_udp(struct span frame, struct packet_udp *udp)
{
    enum { AT_ADDRESSES = PACKET_ETHERNET_SIZE + 12, AT_UDP = PACKET_ETHERNET_SIZE + 20 };
    if (frame.size < PACKET_UDP_HEADERS_SIZE)
        return false;
    uint64_t ips = bytes_get(frame.data + AT_ADDRESSES, 8);
    return packet_read_udp_header((struct span){frame.data + AT_UDP, frame.size - AT_UDP},
                                  (uint32_t)(ips >> 32), (uint32_t)ips, udp);
}

/* Whether `ip` is a whole and intact echo request, without IP options. */
bool packet_is_ping(const struct packet_ip *ip);

/* Writes the reply, which is as long as an Ethernet header and `ping`. */
void packet_write_pong(char *frame, struct packet_macs macs, const struct packet_ip *ping);

struct packet_arp {
    bool is_reply;
    uint64_t sender_mac;
    uint32_t sender_ip;
    uint64_t target_mac;
    uint32_t target_ip;
};

/* `bytes` follow the Ethernet header. */
bool packet_read_arp(struct span bytes, struct packet_arp *arp);

/* Writes PACKET_ARP_SIZE bytes. A request is broadcast. */
void packet_write_arp(char *frame, const struct packet_arp *arp);
