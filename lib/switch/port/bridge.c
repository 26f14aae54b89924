#include "switch/port/bridge.h"

#include <net/ethernet.h>

#include "base/mem.h"
#include "falcon/proto/wire.h"
#include "switch/engine/frame.h"

/* The next 15 addresses belong to one link, for pause frames, LACP and the like. This one is the
 * spanning tree's, and is forwarded so that other bridges can find a loop through this one. */
#define SPANNING_TREE_MAC UINT64_C(0x0180c2000000)

/* The entries in a set. No choice of keys makes a search longer than this. */
enum { WAYS = 8 };

/* Each table is a set-associative cache of fixed size, which is a power of two. So a new entry may
 * evict the oldest one of its set. */
static struct bridge_entry *set_for(struct bridge_entry *table, size_t size, uint64_t key)
{
    uint64_t hash = (key ^ key >> 24) * UINT64_C(0x9e3779b97f4a7c15) >> 40;
    return table + (hash * WAYS & (size - 1));
}

/* Returns the entry, or NULL. Setting its key to 0 removes it. */
static struct bridge_entry *table_find(struct bridge_entry *table, size_t size, uint64_t key)
{
    struct bridge_entry *entries = set_for(table, size, key);
    for (size_t i = 0; key && i < WAYS; i++)
        if (entries[i].key == key)
            return &entries[i];
    return NULL;
}

static struct bridge_entry *victim(struct bridge_entry *entries)
{
    struct bridge_entry *oldest = entries;
    for (size_t i = 1; oldest->key && i < WAYS; i++)
        if (!entries[i].key || entries[i].heard_at < oldest->heard_at)
            oldest = &entries[i];
    return oldest;
}

/* Adds an entry, or replaces the one with its key. */
static void table_put(struct bridge_entry *table, size_t size, struct bridge_entry entry)
{
    struct bridge_entry *known = table_find(table, size, entry.key);
    *(known ? known : victim(set_for(table, size, entry.key))) = entry;
}

static char *reserve(const struct bridge *bridge, uint8_t port, size_t size)
{
    return bridge->setup.reserve(bridge->setup.context, port, size);
}

static bool bears_token(const struct bridge *bridge, struct span payload)
{
    struct wire_packet packet;
    struct wire_announcement announcement;
    return wire_decode(payload, bridge->setup.token, &packet) ||
           wire_decode_announcement(payload, bridge->setup.token, &announcement);
}

/* The token is looked at only when a route would change. */
static void learn_route(struct bridge *bridge, struct bridge_entry sender,
                        const struct packet_udp *datagram)
{
    sender.key = address_key(datagram->from);
    struct bridge_entry *known = table_find(bridge->routes, BRIDGE_ROUTES_SIZE, sender.key);
    if (known && known->mac == sender.mac && known->port == sender.port)
        known->heard_at = sender.heard_at;
    else if (bears_token(bridge, datagram->payload))
        table_put(bridge->routes, BRIDGE_ROUTES_SIZE, sender);
}

static void answer_ping(const struct bridge *bridge, const struct bridge_entry *sender,
                        const struct packet_ip *ping)
{
    char *reply = reserve(bridge, sender->port,
                          PACKET_ETHERNET_SIZE + ping->header.size + ping->payload.size);
    if (reply)
        packet_write_pong(reply, (struct packet_macs){sender->mac, bridge->setup.mac}, ping);
}

/* Handles a frame that is sent to the switch's own MAC address. Returns whether it is for the
 * pipeline, which cannot parse IP options. */
static bool receive_own(struct bridge *bridge, const struct bridge_entry *sender,
                        struct span *frame)
{
    struct bridge_counters *counters = &bridge->counters[sender->port];
    struct span bytes = {frame->data + PACKET_ETHERNET_SIZE, frame->size - PACKET_ETHERNET_SIZE};
    struct packet_ip ip;
    struct packet_udp datagram;
    if (packet_type_of(*frame) != ETHERTYPE_IP)
        return false;
    if (!packet_read_ip(bytes, &ip) || ip.cut) {
        counters->damaged++;
        return false;
    }
    if (ip.to != bridge->setup.address.ip)
        return false;
    if (ip.protocol != IPPROTO_UDP) {
        if (packet_is_ping(&ip))
            answer_ping(bridge, sender, &ip);
        return false;
    }
    if (!packet_read_udp(&ip, &datagram) || !packet_udp_is_intact(&ip, &datagram) ||
        datagram.payload.data != frame->data + FRAME_HEADERS_SIZE ||
        datagram.payload.size > UDP_PAYLOAD_MAX) {
        counters->damaged++;
        return false;
    }
    if (datagram.to.port != bridge->setup.address.port)
        return false;
    learn_route(bridge, *sender, &datagram);
    frame->size = FRAME_HEADERS_SIZE + datagram.payload.size;
    counters->falcon++;
    return true;
}

static bool answer_arp(const struct bridge *bridge, const struct bridge_entry *sender,
                       struct span frame)
{
    struct packet_arp asked;
    if (packet_type_of(frame) != ETHERTYPE_ARP ||
        !packet_read_arp(span_skip(frame, PACKET_ETHERNET_SIZE), &asked) || asked.is_reply ||
        asked.target_ip != bridge->setup.address.ip)
        return false;
    const struct packet_arp told = {true, bridge->setup.mac, asked.target_ip, sender->mac,
                                    asked.sender_ip};
    char *reply = reserve(bridge, sender->port, PACKET_ARP_SIZE);
    if (reply)
        packet_write_arp(reply, &told);
    return true;
}

static bool is_current(const struct bridge_entry *entry, int64_t now)
{
    return entry && entry->key && now - entry->heard_at < BRIDGE_AGE_MAX;
}

static void forward(struct bridge *bridge, const struct bridge_entry *sender, struct span frame)
{
    uint64_t to = packet_macs_of(frame).to;
    if (to > SPANNING_TREE_MAC && to <= SPANNING_TREE_MAC + 15)
        return;
    const struct bridge_entry *known = table_find(bridge->table, BRIDGE_TABLE_SIZE, to);
    bool flood = !is_current(known, sender->heard_at);
    for (uint8_t port = 0; port < bridge->setup.port_count; port++) {
        bool wanted = port != sender->port && (flood || port == known->port);
        char *copy = wanted ? reserve(bridge, port, frame.size) : NULL;
        if (copy)
            packet_complete_checksum(memcpy(copy, frame.data, frame.size), frame.size);
    }
    bridge->counters[sender->port].bridged += flood || known->port != sender->port;
}

bool bridge_receive(struct bridge *bridge, uint8_t port, struct span *frame, int64_t now)
{
    struct packet_macs macs = {0};
    if (frame->size >= PACKET_ETHERNET_SIZE)
        macs = packet_macs_of(*frame);
    if (frame->size > PACKET_SIZE_MAX) {
        bridge->counters[port].oversize++;
        return false;
    }
    if (!macs.from || packet_is_group(macs.from) || macs.from == bridge->setup.mac) {
        bridge->counters[port].damaged++;
        return false;
    }
    const struct bridge_entry sender = {macs.from, macs.from, now, port};
    table_put(bridge->table, BRIDGE_TABLE_SIZE, sender);
    if (answer_arp(bridge, &sender, *frame))
        return false;
    if (macs.to == bridge->setup.mac)
        return receive_own(bridge, &sender, frame);
    forward(bridge, &sender, *frame);
    return false;
}

bool bridge_send(struct bridge *bridge, struct address to, struct span payload)
{
    const struct bridge_entry *route =
        table_find(bridge->routes, BRIDGE_ROUTES_SIZE, address_key(to));
    char *frame = route && payload.size <= UDP_PAYLOAD_MAX
                      ? reserve(bridge, route->port, PACKET_UDP_HEADERS_SIZE + payload.size)
                      : NULL;
    if (frame)
        packet_write_udp(frame, (struct packet_macs){route->mac, bridge->setup.mac},
                         &(struct packet_udp){bridge->setup.address, to, payload});
    return route != NULL;
}

void bridge_forget_route(struct bridge *bridge, struct address from, struct span payload)
{
    struct bridge_entry *route = table_find(bridge->routes, BRIDGE_ROUTES_SIZE, address_key(from));
    if (route && bears_token(bridge, payload))
        route->key = 0;
}

static int by_mac(const void *a, const void *b)
{
    uint64_t left = ((const struct bridge_entry *)a)->mac;
    uint64_t right = ((const struct bridge_entry *)b)->mac;
    return (left > right) - (left < right);
}

struct bridge_entry *bridge_list(const struct bridge *bridge, int64_t now, size_t *count)
{
    struct bridge_entry *entries = mem_array(struct bridge_entry, BRIDGE_TABLE_SIZE);
    *count = 0;
    for (size_t i = 0; i < BRIDGE_TABLE_SIZE; i++)
        if (is_current(&bridge->table[i], now))
            entries[(*count)++] = bridge->table[i];
    qsort(entries, *count, sizeof *entries, by_mac);
    return entries;
}
