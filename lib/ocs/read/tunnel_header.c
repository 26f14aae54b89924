#include "ocs/read/tunnel_header.h"

#include <net/ethernet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>

#include "ocs/read/captured.h"

enum {
    PORT_OPENVPN = 1194,
    PORT_ESP = 4500,
    PORT_VXLAN = 4789,
    PORT_GENEVE = 6081,
    PORT_VXLAN_LINUX = 8472,

    /* The first four bytes after UDP's header, which tell these on any port. */
    START_VXLAN = 0x08000000,
    START_WIREGUARD_DATA = 0x04000000,

    UDP_TUNNEL_SIZE = sizeof(struct udphdr) + 8, /* with VXLAN, or with Geneve before its options */
    GENEVE_OPTION_WORDS = 0x3f,
    GENEVE_VARIABLE_BITS = 0x3fc00000, /* that count of words, and two flags */
    GRE_OPTIONAL_FIELDS = 0xb0,        /* the flags of the checksum, key and sequence number */
    VLAN_SIZE = 4,

    VXLAN_POLICY_BITS = 0x0048ffff, /* two flags and the group, which follow the next flag */
    VXLAN_HAS_POLICY = 0x80,        /* in the first byte */

    /* The least that each adds to a packet. A keepalive is no longer. */
    WIREGUARD_SIZE = 32,
    ESP_SIZE = 10,
    OPENVPN_SIZE = 1,
};

/* After `size` bytes comes a packet or an Ethernet frame, as `type` says. */
static struct tunnel_header find_packet(struct span payload, uint32_t size, uint32_t type)
{
    if (type == ETH_P_TEB) {
        size += ETHER_HDR_LEN;
        while ((type = captured_get(payload, size - 2, 2)) == ETH_P_8021Q || type == ETH_P_8021AD)
            size += VLAN_SIZE;
    }
    if (type == ETHERTYPE_IP || type == ETHERTYPE_IPV6)
        return (struct tunnel_header){TUNNEL_READABLE, (uint16_t)type, size};
    return (struct tunnel_header){payload.size < size ? TUNNEL_CUT : TUNNEL_NONE, .size = size};
}

static bool has_port(struct span payload, uint32_t port)
{
    return CAPTURED(payload, struct udphdr, uh_sport) == port ||
           CAPTURED(payload, struct udphdr, uh_dport) == port;
}

static struct tunnel_header encrypted(size_t size)
{
    return (struct tunnel_header){TUNNEL_ENCRYPTED, .size = (uint32_t)size};
}

static bool is_vxlan(uint32_t port, uint32_t start, bool is_cut)
{
    bool has_policy =
        (start & ~(uint32_t)VXLAN_POLICY_BITS) == (START_VXLAN | (uint32_t)VXLAN_HAS_POLICY << 24);
    return start == START_VXLAN ||
           ((port == PORT_VXLAN || port == PORT_VXLAN_LINUX) && (is_cut || has_policy));
}

/* Its version and reserved bits are 0, which leaves the type. */
static bool is_geneve(uint32_t port, uint32_t start, bool is_cut)
{
    uint32_t type = start & ~(uint32_t)GENEVE_VARIABLE_BITS;
    return type == ETH_P_TEB ||
           (port == PORT_GENEVE && (is_cut || type == ETHERTYPE_IP || type == ETHERTYPE_IPV6));
}

static struct tunnel_header read_udp(struct span udp)
{
    uint32_t port = CAPTURED(udp, struct udphdr, uh_dport);
    uint32_t start = captured_get(udp, sizeof(struct udphdr), 4), type = start & UINT16_MAX;
    bool is_cut = udp.size < sizeof(struct udphdr) + sizeof start;
    if (start == START_WIREGUARD_DATA)
        return encrypted(sizeof(struct udphdr) + WIREGUARD_SIZE);
    if (is_vxlan(port, start, is_cut))
        return find_packet(udp, UDP_TUNNEL_SIZE, ETH_P_TEB);
    if (has_port(udp, PORT_ESP) && start) /* IKE starts with 0 */
        return encrypted(sizeof(struct udphdr) + ESP_SIZE);
    if (has_port(udp, PORT_OPENVPN))
        return encrypted(sizeof(struct udphdr) + OPENVPN_SIZE);
    if (is_geneve(port, start, is_cut))
        return find_packet(udp, UDP_TUNNEL_SIZE + 4 * (start >> 24 & GENEVE_OPTION_WORDS), type);
    return (struct tunnel_header){0};
}

static struct tunnel_header read_gre(struct span gre)
{
    int fields = __builtin_popcount(captured_get(gre, 0, 1) & GRE_OPTIONAL_FIELDS);
    return find_packet(gre, 4 + 4 * (uint32_t)fields, captured_get(gre, 2, 2));
}

struct tunnel_header tunnel_header_read(uint8_t protocol, struct span payload)
{
    if (protocol == IPPROTO_UDP)
        return read_udp(payload);
    if (protocol == IPPROTO_GRE)
        return read_gre(payload);
    if (protocol == IPPROTO_IPIP || protocol == IPPROTO_IPV6)
        return find_packet(payload, 0, protocol == IPPROTO_IPIP ? ETHERTYPE_IP : ETHERTYPE_IPV6);
    if (protocol == IPPROTO_TCP && has_port(payload, PORT_OPENVPN))
        return encrypted(sizeof(struct tcphdr) + OPENVPN_SIZE);
    return protocol == IPPROTO_ESP ? encrypted(ESP_SIZE) : (struct tunnel_header){0};
}
