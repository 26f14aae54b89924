#include "switch/port/port.h"

#include "base/mem.h"
#include "net/devargs.h"
#include "switch/port/bridge.h"

_Static_assert((int)ETHDEV_DEVICES_MAX <= (int)BRIDGE_PORTS_MAX, "each device is a bridge's port");

void port_close(struct port *port)
{
    for (uint8_t i = 0; i < port->count; i++) {
        port->driver->close(port->ethdevs[i]);
        free(port->names[i]);
    }
    udp_close(port->socket);
    free(port->bridge);
}

static void on_datagram(void *context, struct address from, struct span payload)
{
    const struct port *port = context;
    char room[FRAME_SIZE_MAX];
    if (port->bridge)
        bridge_forget_route(port->bridge, from, payload);
    port->in.take(port->in.context, frame_wrap(from, port->address, payload, room));
}

void port_receive(struct port *port)
{
    udp_receive(port->socket, on_datagram, port);
}

void port_send(struct port *port, struct span frame)
{
    struct packet_udp datagram;
    if (!packet_read_bare_udp(frame, &datagram) ||
        (port->bridge && bridge_send(port->bridge, datagram.to, datagram.payload)))
        return;
    if (port->socket)
        udp_send(port->socket, datagram.to, datagram.payload);
    else
        port->unrouted++;
}

bool port_flush(struct port *port)
{
    bool moved = false;
    for (uint8_t i = 0; i < port->count; i++)
        moved = port->driver->flush(port->ethdevs[i]) || moved;
    if (port->socket)
        udp_flush(port->socket);
    return moved;
}

bool port_poll(struct port *port, int64_t now)
{
    bool arrived = false;
    port->driver->maintain(now);
    for (uint8_t i = 0; i < port->count; i++) {
        struct span frames[ETHDEV_BURST];
        size_t count = port->driver->receive(port->ethdevs[i], frames);
        for (size_t j = 0; j < count; j++)
            if (bridge_receive(port->bridge, i, &frames[j], now))
                port->in.take(port->in.context, frames[j]);
        arrived = arrived || count;
    }
    return port_flush(port) || arrived;
}

static json_t *describe_device(const struct port *port, uint8_t index)
{
    struct ethdev_state state = port->driver->state(port->ethdevs[index]);
    struct bridge_counters seen = port->bridge->counters[index];
    return json_pack("{ss sb sI sI sI sI sI sI sI sI}", "name", port->names[index], "up", state.up,
                     "received", (json_int_t)state.received, "sent", (json_int_t)state.sent,
                     "falcon", (json_int_t)seen.falcon, "bridged", (json_int_t)seen.bridged,
                     "damaged", (json_int_t)seen.damaged, "oversize", (json_int_t)seen.oversize,
                     "missed", (json_int_t)state.missed, "unsent", (json_int_t)state.unsent);
}

static json_t *describe_forwarding(const struct port *port, int64_t now)
{
    size_t count = 0;
    AUTO_FREE struct bridge_entry *entries = bridge_list(port->bridge, now, &count);
    json_t *table = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(table,
                              json_pack("{ss ss si}", "mac", packet_format_mac(entries[i].mac).text,
                                        "port", port->names[entries[i].port], "heard_s",
                                        (int)((now - entries[i].heard_at) / SECOND)));
    return table;
}

void port_describe(const struct port *port, json_t *status, int64_t now)
{
    if (!port->bridge)
        return;
    json_t *ports = json_array();
    for (uint8_t i = 0; i < port->count; i++)
        json_array_append_new(ports, describe_device(port, i));
    json_object_update_new(status,
                           json_pack("{ss sb sI so so}", "mac",
                                     packet_format_mac(port->bridge->setup.mac).text, "socket",
                                     port->socket != NULL, "unrouted", (json_int_t)port->unrouted,
                                     "ports", ports, "forwarding", describe_forwarding(port, now)));
}

static char *reserve(void *context, uint8_t index, size_t size)
{
    const struct port *port = context;
    return port->driver->reserve(port->ethdevs[index], size);
}

/* With devices, the address need not be one of the kernel's. */
static bool open_socket(struct port *port, bool has_devices, struct error *error)
{
    if (has_devices && port->address.ip == INADDR_ANY)
        return error_input(error, "on DPDK ports the switch needs one address of its own, not "
                                  "0.0.0.0; give it with --listen");
    port->socket = udp_open(port->address, error);
    if (port->socket) {
        udp_answer_from_destination(port->socket);
        port->address = address_of(udp_fd(port->socket));
        return true;
    }
    if (errno == EADDRINUSE)
        return error_system(error,
                            "the port of %s is in use; stop what uses it, or choose another with "
                            "--listen HOST:PORT, where port 0 picks a free one",
                            address_format(port->address).text);
    return has_devices && errno == EADDRNOTAVAIL &&
           (port->address.port ||
            error_input(error, "port 0 picks a port only at an address that this host has"));
}

static bool open_devices(struct port *port, const char *const *devices, size_t count,
                         struct error *error)
{
    port->driver = ethdev_load(devices, count, error);
    for (; port->driver && port->count < count; port->count++) {
        struct span name = devargs_name(devices[port->count]);
        port->ethdevs[port->count] = port->driver->open(devices[port->count], NULL, error);
        if (!port->ethdevs[port->count])
            return false;
        port->names[port->count] = mem_strndup(name.data, name.size);
    }
    return port->driver != NULL;
}

static bool can_bridge(const struct port *port, struct error *error)
{
    for (uint8_t i = 0; i < port->count && port->count > 1; i++)
        if (port->driver->state(port->ethdevs[i]).filters)
            return error_system(error,
                                "%s refuses promiscuous mode, which a bridge between ports needs; "
                                "for a virtual function, run 'ip link set PF vf N trust on'",
                                port->names[i]);
    return true;
}

bool port_open(struct port *port, struct address address, uint64_t token,
               const char *const *devices, size_t count, struct error *error)
{
    port->address = address;
    if (!open_socket(port, count > 0, error))
        return false;
    if (!count)
        return true;
    if (!open_devices(port, devices, count, error) || !can_bridge(port, error))
        return false;
    /* The MAC address must be the same after a restart, because hosts cache it. A card, or any
     * device that filters, may accept only its own. */
    struct ethdev_state first = port->driver->state(port->ethdevs[0]);
    uint64_t mac =
        devargs_is_pci(devices[0]) || first.filters ? first.mac : packet_mac_for(address.ip);
    port->bridge = mem_new(struct bridge);
    port->bridge->setup =
        (struct bridge_setup){port->address, mac, token, port->count, reserve, port};
    return true;
}
