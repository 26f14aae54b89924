#include "net/ethdev_udp.h"

#include <net/ethernet.h>
#include <poll.h>

#include "base/clock.h"
#include "base/mem.h"
#include "net/devargs.h"
#include "net/ethdev.h"
#include "net/interface.h"
#include "net/packet.h"

#define LINK_TIMEOUT (10 * SECOND) /* what a card may take to negotiate */
#define MEMIF_TIMEOUT (3 * SECOND)
#define PEER_TIMEOUT SECOND
#define ASK_PERIOD (100 * MILLISECOND)
#define CONFIRM_PERIOD SECOND

/* A poll is limited, so that the owner can answer during a long stream of frames. */
enum { BURSTS_PER_POLL = 4 };

struct peer {
    struct address address;
    uint64_t mac;    /* or 0 */
    bool unanswered; /* a datagram has gone to it since it was last heard */
    int64_t ask_at;
};

struct ethdev_udp {
    struct ethdev_udp_options options;
    struct loop *loop;
    struct loop_poller poller;
    const struct ethdev_driver *driver;
    struct ethdev *ethdev;
    uint64_t mac;
    unsigned kernel_interface; /* the one that gets ARP's answers, or 0 */
    struct peer *peers;
    int64_t now;
};

static void hear(const struct ethdev_udp *udp, struct peer *peer, uint64_t mac)
{
    peer->mac = mac;
    peer->unanswered = false;
    peer->ask_at = udp->now + CONFIRM_PERIOD;
}

static void take_arp(struct ethdev_udp *udp, struct span bytes)
{
    struct packet_arp arp;
    if (!packet_read_arp(bytes, &arp) || packet_is_group(arp.sender_mac))
        return;
    for (size_t i = 0; i < udp->options.peer_count; i++)
        if (udp->peers[i].address.ip == arp.sender_ip)
            hear(udp, &udp->peers[i], arp.sender_mac);
}

static void take_ip(struct ethdev_udp *udp, struct span bytes)
{
    struct packet_ip ip;
    struct packet_udp datagram;
    if (!packet_read_ip(bytes, &ip) || !packet_read_udp(&ip, &datagram) ||
        !address_is_same(datagram.to, udp->options.local) ||
        datagram.payload.size > UDP_PAYLOAD_MAX || !packet_udp_is_intact(&ip, &datagram))
        return;
    for (size_t i = 0; i < udp->options.peer_count; i++) {
        if (!address_is_same(datagram.from, udp->peers[i].address))
            continue;
        hear(udp, &udp->peers[i], udp->peers[i].mac);
        if (udp->poller.poll) /* the owner is not ready while this is being opened */
            udp->options.receive(udp->options.context, i, datagram.payload);
    }
}

static size_t take_burst(struct ethdev_udp *udp)
{
    struct span frames[ETHDEV_BURST];
    size_t count = udp->driver->receive(udp->ethdev, frames);
    for (size_t i = 0; i < count; i++) {
        if (frames[i].size < PACKET_ETHERNET_SIZE)
            continue;
        struct span rest = {frames[i].data + PACKET_ETHERNET_SIZE,
                            frames[i].size - PACKET_ETHERNET_SIZE};
        if (packet_type_of(frames[i]) == ETHERTYPE_IP)
            take_ip(udp, rest);
        else if (packet_type_of(frames[i]) == ETHERTYPE_ARP)
            take_arp(udp, rest);
    }
    return count;
}

/* A peer that has gone quiet may have moved. The request is a probe, with no sender's address. */
static void ask_if_due(const struct ethdev_udp *udp, struct peer *peer)
{
    if ((peer->mac && !peer->unanswered) || udp->now < peer->ask_at)
        return;
    if (udp->kernel_interface) {
        uint64_t mac = interface_resolve(udp->kernel_interface, peer->address.ip);
        peer->mac = mac ? mac : peer->mac;
        peer->ask_at = udp->now + (mac ? CONFIRM_PERIOD : ASK_PERIOD);
        return;
    }
    char *frame = udp->driver->reserve(udp->ethdev, PACKET_ARP_SIZE);
    if (!frame)
        return;
    packet_write_arp(frame,
                     &(struct packet_arp){.sender_mac = udp->mac, .target_ip = peer->address.ip});
    peer->ask_at = udp->now + (peer->mac ? CONFIRM_PERIOD : ASK_PERIOD);
}

static bool poll_device(void *context)
{
    struct ethdev_udp *udp = context;
    udp->now = clock_now();
    udp->driver->maintain(udp->now);
    size_t total = 0;
    for (size_t i = 0; i < BURSTS_PER_POLL && total == i * ETHDEV_BURST; i++)
        total += take_burst(udp);
    for (size_t i = 0; i < udp->options.peer_count; i++)
        ask_if_due(udp, &udp->peers[i]);
    return udp->driver->flush(udp->ethdev) || total;
}

static bool is_up(const struct ethdev_udp *udp)
{
    return udp->driver->state(udp->ethdev).up;
}

static bool knows_first_peer(const struct ethdev_udp *udp)
{
    return udp->peers[0].mac;
}

static bool await(struct ethdev_udp *udp, bool (*holds)(const struct ethdev_udp *), int64_t timeout)
{
    for (int64_t deadline = clock_now() + timeout; !holds(udp) && udp->now < deadline;)
        if (!poll_device(udp))
            poll(NULL, 0, 1);
    return holds(udp);
}

static bool connect_device(struct ethdev_udp *udp, const char *device, struct error *error)
{
    udp->driver = ethdev_load(&device, 1, error);
    udp->ethdev = udp->driver ? udp->driver->open(device, &udp->options.local, error) : NULL;
    if (!udp->ethdev)
        return false;
    udp->mac = udp->driver->state(udp->ethdev).mac;
    udp->kernel_interface = udp->driver->state(udp->ethdev).kernel_interface;
    bool memif = devargs_has_driver(device, "net_memif");
    if (!await(udp, is_up, memif ? MEMIF_TIMEOUT : LINK_TIMEOUT))
        return error_system(
            error, "%.*s has no link; %s", SPAN_BRIEF(devargs_name(device)),
            memif ? "the switch must be running, with a port of the same id and secret that no "
                    "other program uses"
                  : "check its cable");
    await(udp, knows_first_peer, PEER_TIMEOUT);
    return true;
}

struct ethdev_udp *ethdev_udp_open(struct loop *loop, const struct ethdev_udp_options *options,
                                   struct error *error)
{
    struct ethdev_udp *udp = mem_new(struct ethdev_udp);
    *udp = (struct ethdev_udp){
        .options = *options, .loop = loop, .peers = mem_array(struct peer, options->peer_count)};
    for (size_t i = 0; i < options->peer_count; i++)
        udp->peers[i].address = options->peers[i];
    if (!connect_device(udp, options->device, error)) {
        ethdev_udp_close(udp);
        return NULL;
    }
    loop_start_poller(loop, &udp->poller, poll_device, udp);
    return udp;
}

void ethdev_udp_close(struct ethdev_udp *udp)
{
    if (!udp)
        return;
    loop_stop_poller(udp->loop, &udp->poller);
    if (udp->ethdev)
        udp->driver->close(udp->ethdev);
    free(udp->peers);
    free(udp);
}

void ethdev_udp_send(struct ethdev_udp *udp, size_t peer, struct span payload)
{
    struct peer *to = &udp->peers[peer];
    char *frame =
        to->mac ? udp->driver->reserve(udp->ethdev, PACKET_UDP_HEADERS_SIZE + payload.size) : NULL;
    to->unanswered = true;
    if (frame)
        packet_write_udp(frame, (struct packet_macs){to->mac, udp->mac},
                         &(struct packet_udp){udp->options.local, to->address, payload});
}

void ethdev_udp_flush(struct ethdev_udp *udp)
{
    udp->driver->flush(udp->ethdev);
}
