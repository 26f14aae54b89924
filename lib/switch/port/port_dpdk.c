#include "switch/port/port_dpdk.h"

#include "base/mem.h"
#include "net/devargs.h"
#include "net/ethdev.h"
#include "switch/port/bridge.h"
#include "switch/port/port_socket.h"

_Static_assert((int)ETHDEV_DEVICES_MAX <= (int)BRIDGE_PORTS_MAX, "each device is a bridge's port");

struct dpdk_port {
    struct port port;
    struct port *socket; /* or NULL */
    struct bridge *bridge;
    uint64_t mac;
    const struct ethdev_driver *driver;
    struct ethdev *ethdevs[ETHDEV_DEVICES_MAX];
    char *names[ETHDEV_DEVICES_MAX];
    uint8_t count;
    struct frame_sink in;
    uint64_t unrouted;
};

static void dpdk_close(struct port *port)
{
    struct dpdk_port *self = (struct dpdk_port *)port;
    for (uint8_t i = 0; i < self->count; i++) {
        self->driver->close(self->ethdevs[i]);
        free(self->names[i]);
    }
    if (self->socket)
        self->socket->kind->close(self->socket);
    bridge_destroy(self->bridge);
    free(self);
}

static void on_socket_frame(void *context, struct span frame)
{
    const struct dpdk_port *self = context;
    bridge_forget_route(self->bridge, frame_source(frame), span_skip(frame, FRAME_HEADERS_SIZE));
    self->in.take(self->in.context, frame);
}

static void dpdk_receive(struct port *port, struct frame_sink in)
{
    struct dpdk_port *self = (struct dpdk_port *)port;
    self->in = in;
    self->socket->kind->receive(self->socket, (struct frame_sink){on_socket_frame, self});
}

static void dpdk_send(struct port *port, struct span frame)
{
    struct dpdk_port *self = (struct dpdk_port *)port;
    struct address to;
    struct span payload;
    if (!frame_unwrap(frame, &to, &payload) || bridge_send(self->bridge, to, payload))
        return;
    if (self->socket)
        self->socket->kind->send(self->socket, frame);
    else
        self->unrouted++;
}

static bool flush_all(const struct dpdk_port *self)
{
    bool moved = false;
    for (uint8_t i = 0; i < self->count; i++)
        moved = self->driver->flush(self->ethdevs[i]) || moved;
    if (self->socket)
        self->socket->kind->flush(self->socket);
    return moved;
}

static void dpdk_flush(struct port *port)
{
    flush_all((struct dpdk_port *)port);
}

static bool dpdk_poll(struct port *port, struct frame_sink in, int64_t now)
{
    const struct dpdk_port *self = (struct dpdk_port *)port;
    bool arrived = false;
    self->driver->maintain(now);
    for (uint8_t i = 0; i < self->count; i++) {
        struct span frames[ETHDEV_BURST];
        size_t count = self->driver->receive(self->ethdevs[i], frames);
        for (size_t j = 0; j < count; j++)
            if (bridge_receive(self->bridge, i, &frames[j], now))
                in.take(in.context, frames[j]);
        arrived = arrived || count;
    }
    return flush_all(self) || arrived;
}

static json_t *describe_device(const struct dpdk_port *self, uint8_t index)
{
    struct ethdev_state state = self->driver->state(self->ethdevs[index]);
    struct bridge_counters seen = bridge_counters(self->bridge, index);
    return json_pack("{ss sb sI sI sI sI sI sI sI sI}", "name", self->names[index], "up", state.up,
                     "received", (json_int_t)state.received, "sent", (json_int_t)state.sent,
                     "falcon", (json_int_t)seen.falcon, "bridged", (json_int_t)seen.bridged,
                     "damaged", (json_int_t)seen.damaged, "oversize", (json_int_t)seen.oversize,
                     "missed", (json_int_t)state.missed, "unsent", (json_int_t)state.unsent);
}

static json_t *describe_forwarding(const struct dpdk_port *self, int64_t now)
{
    size_t count = 0;
    AUTO_FREE struct bridge_entry *entries = bridge_list(self->bridge, now, &count);
    json_t *table = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(table,
                              json_pack("{ss ss si}", "mac", packet_format_mac(entries[i].mac).text,
                                        "port", self->names[entries[i].port], "heard_s",
                                        (int)((now - entries[i].heard_at) / SECOND)));
    return table;
}

static void dpdk_describe(struct port *port, json_t *status, int64_t now)
{
    const struct dpdk_port *self = (struct dpdk_port *)port;
    json_t *ports = json_array();
    for (uint8_t i = 0; i < self->count; i++)
        json_array_append_new(ports, describe_device(self, i));
    json_object_update_new(
        status, json_pack("{ss sb sI so so}", "mac", packet_format_mac(self->mac).text, "socket",
                          self->socket != NULL, "unrouted", (json_int_t)self->unrouted, "ports",
                          ports, "forwarding", describe_forwarding(self, now)));
}

static char *reserve(void *context, uint8_t port, size_t size)
{
    const struct dpdk_port *self = context;
    return self->driver->reserve(self->ethdevs[port], size);
}

static bool take_address(struct dpdk_port *self, struct address address, struct error *error)
{
    if (address.ip == INADDR_ANY)
        return error_input(error, "on DPDK ports the switch needs one address of its own, not "
                                  "0.0.0.0; give it with --listen");
    self->socket = port_open_socket(address, error);
    if (!self->socket && errno != EADDRNOTAVAIL)
        return false;
    if (!self->socket && address.port == 0)
        return error_input(error, "port 0 picks a port only at an address that this host has");
    self->port.address = self->socket ? self->socket->address : address;
    self->port.fd = self->socket ? self->socket->fd : -1;
    return true;
}

static bool open_devices(struct dpdk_port *self, const char *const *devices, size_t count,
                         struct error *error)
{
    self->driver = ethdev_load(devices, count, error);
    for (; self->driver && self->count < count; self->count++) {
        struct span name = devargs_name(devices[self->count]);
        self->ethdevs[self->count] = self->driver->open(devices[self->count], NULL, error);
        if (!self->ethdevs[self->count])
            return false;
        self->names[self->count] = mem_strndup(name.data, name.size);
    }
    return self->driver != NULL;
}

static bool can_bridge(const struct dpdk_port *self, struct error *error)
{
    for (uint8_t i = 0; i < self->count && self->count > 1; i++)
        if (self->driver->state(self->ethdevs[i]).filters)
            return error_system(error,
                                "%s refuses promiscuous mode, which a bridge between ports needs; "
                                "for a virtual function, run 'ip link set PF vf N trust on'",
                                self->names[i]);
    return true;
}

struct port *port_open_dpdk(struct address address, uint64_t token, const char *const *devices,
                            size_t count, struct error *error)
{
    static const struct port_kind kind = {dpdk_close, dpdk_receive, dpdk_send,
                                          dpdk_flush, dpdk_poll,    dpdk_describe};
    struct dpdk_port *self = mem_new(struct dpdk_port);
    self->port.kind = &kind;
    if (!take_address(self, address, error) || !open_devices(self, devices, count, error) ||
        !can_bridge(self, error)) {
        dpdk_close(&self->port);
        return NULL;
    }
    /* The MAC address must be the same after a restart, because hosts cache it. A card, or any
     * device that filters, may accept only its own. */
    struct ethdev_state first = self->driver->state(self->ethdevs[0]);
    self->mac =
        devargs_is_pci(devices[0]) || first.filters ? first.mac : packet_mac_for(address.ip);
    self->bridge = bridge_create(
        &(struct bridge_setup){self->port.address, self->mac, token, self->count, reserve, self});
    return &self->port;
}
