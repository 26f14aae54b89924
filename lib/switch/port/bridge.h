/* A learning bridge between the DPDK devices. It answers ARP and ping for the switch's own address,
 * picks out the datagrams for the P4 program, and forwards all other traffic. Does no I/O and reads
 * no clock. */
#pragma once

#include "base/clock.h"
#include "net/packet.h"

enum { BRIDGE_PORTS_MAX = 16, BRIDGE_TABLE_SIZE = 4096 };

/* Twice the size of the executor table. Routes do not age, as a submitter may wait for days. */
enum { BRIDGE_ROUTES_SIZE = 131072 };

#define BRIDGE_AGE_MAX (300 * SECOND) /* as IEEE 802.1D recommends */

struct bridge_setup {
    struct address address;
    uint64_t mac;
    uint64_t token;
    uint8_t port_count;

    /* Returns room for a frame that is to leave by `port`, or NULL if it cannot leave. */
    char *(*reserve)(void *context, uint8_t port, size_t size);
    void *context;
};

/* Counts of the frames that came in by one port. */
struct bridge_counters {
    uint64_t falcon;
    uint64_t bridged;
    uint64_t damaged;
    uint64_t oversize;
};

/* The MAC address and port at which a sender was last heard. */
struct bridge_entry {
    uint64_t key; /* a MAC address or an address_key(); 0 in a free entry */
    uint64_t mac;
    int64_t heard_at;
    uint8_t port;
};

/* Start with only `setup` set. It takes over 4 MB, so do not put it on the stack. */
struct bridge {
    struct bridge_setup setup;
    struct bridge_counters counters[BRIDGE_PORTS_MAX];
    struct bridge_entry table[BRIDGE_TABLE_SIZE];   /* by MAC address */
    struct bridge_entry routes[BRIDGE_ROUTES_SIZE]; /* by IP address and UDP port */
};

/* Returns true if the frame is for the pipeline, and trims its padding. Otherwise it has been
 * answered, forwarded or dropped. */
bool bridge_receive(struct bridge *bridge, uint8_t port, struct span *frame, int64_t now);

/* Sends a datagram from the pipeline. Returns false if there is no route, because no client at `to`
 * has sent the token on any port. */
bool bridge_send(struct bridge *bridge, struct address to, struct span payload);

/* Call this for a datagram that came by the socket. If it bears the token, its sender's route is
 * removed, so that replies leave by the socket too. */
void bridge_forget_route(struct bridge *bridge, struct address from, struct span payload);

/* Returns the forwarding table's current entries, in order of address. The caller frees them. */
struct bridge_entry *bridge_list(const struct bridge *bridge, int64_t now, size_t *count);
