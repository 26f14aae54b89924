#include "switch/port/port_socket.h"

#include "base/mem.h"

struct socket_port {
    struct port port;
    struct udp *udp;
    struct frame_sink in;
};

static struct udp *udp_of(struct port *port)
{
    return ((struct socket_port *)port)->udp;
}

static void socket_close(struct port *port)
{
    udp_close(udp_of(port));
    free(port);
}

static void on_datagram(void *context, struct address from, struct span payload)
{
    const struct socket_port *self = context;
    char room[FRAME_SIZE_MAX];
    self->in.take(self->in.context, frame_wrap(from, self->port.address, payload, room));
}

static void socket_receive(struct port *port, struct frame_sink in)
{
    ((struct socket_port *)port)->in = in;
    udp_receive(udp_of(port), on_datagram, port);
}

static void socket_send(struct port *port, struct span frame)
{
    struct packet_udp datagram;
    if (packet_read_bare_udp(frame, &datagram))
        udp_send(udp_of(port), datagram.to, datagram.payload);
}

static void socket_flush(struct port *port)
{
    udp_flush(udp_of(port));
}

struct port *port_open_socket(struct address address, struct error *error)
{
    static const struct port_kind kind = {.close = socket_close,
                                          .receive = socket_receive,
                                          .send = socket_send,
                                          .flush = socket_flush};
    struct udp *udp = udp_open(address, error);
    if (!udp) {
        if (errno == EADDRINUSE)
            error_system(error,
                         "the port of %s is in use; stop what uses it, or choose another with "
                         "--listen HOST:PORT, where port 0 picks a free one",
                         address_format(address).text);
        return NULL;
    }
    udp_answer_from_destination(udp);
    struct socket_port *self = mem_new(struct socket_port);
    self->port = (struct port){&kind, address_of(udp_fd(udp)), udp_fd(udp)};
    self->udp = udp;
    return &self->port;
}
