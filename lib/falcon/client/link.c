#include "falcon/client/link.h"

#include "base/mem.h"
#include "net/devargs.h"
#include "net/ethdev_udp.h"
#include "net/interface.h"

/* The submitter's lists never have this ticket. */
enum { PROBE_TICKET = 0 };

/* Each switch gets a socket of its own, as a switch with several addresses may answer from any.
 * With a DPDK device there is one socket, which only reserves the UDP port. */
struct endpoint {
    struct link *link;
    struct address address;
    struct udp *udp;
    struct loop_watch watch;
};

struct link {
    struct loop *loop;
    struct endpoint endpoints[FAILOVER_SWITCHES_MAX];
    struct ethdev_udp *device; /* or NULL */
    struct failover failover;
    struct loop_timer probe;
    const char *origin;
    struct connections_ports callback_ports;
    uint64_t token;
    link_receiver *receive;
    void *context;
    bool answered;
    struct loop_timer version_probe;
    unsigned other_version; /* the switch's version if it differs, or 0 */
};

static const struct endpoint *current(const struct link *link)
{
    return &link->endpoints[link->failover.current];
}

static void take(void *context, size_t index, struct span payload)
{
    struct link *link = context;
    struct wire_packet packet;
    if (!wire_decode(payload, link->token, &packet)) {
        unsigned version = wire_version(payload, link->token);
        if (version && version != WIRE_VERSION && index == link->failover.current)
            link->other_version = version;
        return;
    }
    link->answered = true;
    link->other_version = 0;
    failover_hear(&link->failover, index);
    bool answers_probe =
        link->failover.count > 1 && packet.op == WIRE_ACK && packet.ticket == PROBE_TICKET;
    if (index == link->failover.current && !answers_probe)
        link->receive(link->context, &packet);
}

static size_t index_of(const struct endpoint *endpoint)
{
    return (size_t)(endpoint - endpoint->link->endpoints);
}

static void on_datagram(void *context, struct address from, struct span payload)
{
    const struct endpoint *endpoint = context;
    take(endpoint->link, index_of(endpoint), payload);
}

static void on_readable(void *context)
{
    struct endpoint *endpoint = context;
    udp_receive(endpoint->udp, on_datagram, endpoint);
}

static void put(const struct endpoint *endpoint, struct span payload)
{
    if (endpoint->link->device)
        ethdev_udp_send(endpoint->link->device, index_of(endpoint), payload);
    else
        udp_send(endpoint->udp, endpoint->address, payload);
}

static void flush(const struct endpoint *endpoint)
{
    if (endpoint->link->device) {
        ethdev_udp_flush(endpoint->link->device);
    } else {
        udp_check_gso(endpoint->udp);
        udp_flush(endpoint->udp);
    }
}

static void send_on(const struct endpoint *endpoint, const struct wire_packet *packet)
{
    char room[WIRE_SIZE_MAX];
    put(endpoint, wire_encode(packet, endpoint->link->token, room));
}

static void probe(void *context)
{
    struct link *link = context;
    bool is_due = failover_tick(&link->failover);
    for (size_t i = 0; is_due && i < link->failover.count; i++) {
        send_on(&link->endpoints[i],
                &(struct wire_packet){.op = WIRE_SUBMIT, .ticket = PROBE_TICKET});
        flush(&link->endpoints[i]);
    }
    loop_set_timer(link->loop, &link->probe, clock_now() + FAILOVER_PROBE_PERIOD, probe, link);
}

/* A switch of version 1 silently drops newer packets, but answers an empty list in its own
 * version. */
static void probe_version(void *context)
{
    const struct link *link = context;
    if (link->answered)
        return;
    char room[WIRE_SIZE_MAX];
    struct span list = wire_encode(&(struct wire_packet){.op = WIRE_SUBMIT}, link->token, room);
    wire_set_version(room, 1);
    put(current(link), list);
    flush(current(link));
}

/* A switch to which there is no route now may have one later. */
static bool open_sockets(struct link *link, struct error *error)
{
    for (size_t i = 0; i < link->failover.count; i++) {
        struct endpoint *endpoint = &link->endpoints[i];
        struct address source = {INADDR_ANY, 0};
        if (udp_source_for(endpoint->address, &source, error) || link->failover.count > 1)
            endpoint->udp = udp_open(source, error);
        if (!endpoint->udp)
            return false;
        loop_watch(link->loop, &endpoint->watch, udp_fd(endpoint->udp), EPOLLIN, on_readable,
                   endpoint);
    }
    return true;
}

static bool check_not_exclusive(const char *device, uint32_t source, struct error *error)
{
    AUTO_FREE char *name = devargs_value(device, "iface", "");
    return !devargs_has_driver(device, "net_af_xdp") || !interface_has_address(name, source) ||
           error_input(
               error,
               "AF_XDP would take all of %s from the kernel, which needs it for the streams "
               "between executors and submitters; use net_af_packet, or a second interface",
               name);
}

/* Executors call a submitter at the source of its datagrams, so that must be the kernel's. */
static bool open_device(struct link *link, const struct state_dir_switch *target,
                        struct error *error)
{
    struct address source = {target->dpdk_source, 0};
    if (!source.ip && !udp_source_for(target->address, &source, error))
        return error_system(error,
                            "the kernel has no route to %s, and so no address to use on the DPDK "
                            "port; set FALCON_DPDK_SOURCE to an address of this host",
                            address_format(target->address).text);
    if (!check_not_exclusive(target->dpdk_port, source.ip, error))
        return false;
    link->endpoints[0].udp = udp_open(source, error);
    if (!link->endpoints[0].udp)
        return target->dpdk_source && error_context(error, "FALCON_DPDK_SOURCE");
    struct address peers[FAILOVER_SWITCHES_MAX];
    for (size_t i = 0; i < link->failover.count; i++)
        peers[i] = link->endpoints[i].address;
    const struct ethdev_udp_options options = {target->dpdk_port,
                                               address_of(udp_fd(link->endpoints[0].udp)),
                                               peers,
                                               link->failover.count,
                                               take,
                                               link};
    link->device = ethdev_udp_open(link->loop, &options, error);
    return link->device != NULL;
}

struct link *link_open(struct loop *loop, struct state_dir_switch target, uint64_t token,
                       link_receiver *receive, void *context, struct error *error)
{
    struct link *link = mem_new(struct link);
    *link = (struct link){.loop = loop,
                          .failover = failover_create(1 + target.standby_count),
                          .origin = target.origin,
                          .callback_ports = target.callback_ports,
                          .token = token,
                          .receive = receive,
                          .context = context};
    for (size_t i = 0; i < link->failover.count; i++)
        link->endpoints[i] =
            (struct endpoint){.link = link, .address = i ? target.standbys[i - 1] : target.address};
    if (!(target.dpdk_port ? open_device(link, &target, error) : open_sockets(link, error))) {
        link_close(link);
        return NULL;
    }
    if (target.standby_count)
        probe(link);
    loop_set_timer(loop, &link->version_probe, clock_now() + LINK_ANSWER_TIMEOUT * 2 / 3,
                   probe_version, link);
    return link;
}

void link_close(struct link *link)
{
    if (!link)
        return;
    loop_stop_timer(&link->probe);
    loop_stop_timer(&link->version_probe);
    ethdev_udp_close(link->device);
    for (size_t i = 0; i < link->failover.count; i++) {
        loop_unwatch(link->loop, &link->endpoints[i].watch);
        udp_close(link->endpoints[i].udp);
    }
    free(link);
}

void link_send(struct link *link, const struct wire_packet *packet)
{
    if (packet->count)
        failover_note_work(&link->failover);
    send_on(current(link), packet);
}

void link_flush(struct link *link)
{
    flush(current(link));
}

void link_announce(struct link *link, const struct wire_announcement *announcement)
{
    char room[WIRE_SIZE_MAX];
    for (size_t i = 0; i < link->failover.count; i++) {
        put(&link->endpoints[i], wire_encode_announcement(announcement, link->token, room));
        flush(&link->endpoints[i]);
    }
}

/* What a device cannot take waits in the switch. */
size_t link_buffer(const struct link *link)
{
    return link->device ? SIZE_MAX : udp_buffer(link->endpoints[0].udp);
}

struct address link_address(const struct link *link)
{
    return current(link)->address;
}

bool link_has_answered(const struct link *link)
{
    return link->answered;
}

int64_t link_timeout(const struct link *link)
{
    return link->failover.count > 1 && link->answered ? 2 * LINK_ANSWER_TIMEOUT
                                                      : LINK_ANSWER_TIMEOUT;
}

bool link_timeout_error(const struct link *link, struct error *error)
{
    if (link->other_version)
        return error_system(
            error,
            "the switch at %s (from %s) speaks version %u of the protocol, not %d; "
            "install one release of Falcon tools on every host, and restart the switch",
            address_format(current(link)->address).text, link->origin, link->other_version,
            WIRE_VERSION);
    return error_system(error,
                        "the switch at %s (from %s) does not answer%s%s; check that it runs "
                        "('falcon-swctl status' on its host), and that it has the same key",
                        address_format(current(link)->address).text, link->origin,
                        link->device ? " on the DPDK port" : "",
                        link->failover.count > 1 ? ", nor does any other" : "");
}

/* A submitter that reaches the switch over loopback is on the switch's host. If the switch serves
 * other hosts too, their executors call that submitter where they find the switch. */
static uint32_t listen_ip(const struct endpoint *endpoint)
{
    struct address source = address_of(udp_fd(endpoint->udp));
    return address_is_loopback(source) && udp_port_is_wildcard(endpoint->address.port) ? INADDR_ANY
                                                                                       : source.ip;
}

struct stream_range link_listen_address(const struct link *link)
{
    uint32_t ip = listen_ip(link->endpoints);
    for (size_t i = 1; i < link->failover.count && !link->device; i++)
        ip = listen_ip(&link->endpoints[i]) == ip ? ip : INADDR_ANY;
    return (struct stream_range){ip, link->callback_ports.first, link->callback_ports.last};
}

struct address link_claim_address(const struct link *link, const struct wire_task *task)
{
    struct address target = current(link)->address;
    bool beside_switch = address_is_loopback(task->submitter) && !address_is_loopback(target);
    return (struct address){beside_switch ? target.ip : task->submitter.ip, task->claim_port};
}
