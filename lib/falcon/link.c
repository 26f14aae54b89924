#include "falcon/link.h"

#include "base/mem.h"
#include "net/udp.h"

struct link {
    struct loop *loop;
    struct udp *udp;
    struct loop_watch watch;
    struct home_switch target;
    uint64_t token;
    link_receiver *receive;
    void *context;
    bool answered;
};

/* The source is not checked: a switch with several addresses may answer from any of them. */
static void on_datagram(void *context, struct address from, struct span payload)
{
    struct link *link = context;
    struct wire_packet packet;
    if (wire_decode(payload, link->token, &packet)) {
        link->answered = true;
        link->receive(link->context, &packet);
    }
}

static void on_readable(void *context)
{
    struct link *link = context;
    udp_receive(link->udp, on_datagram, link);
}

struct link *link_open(struct loop *loop, struct home_switch target, uint64_t token,
                       link_receiver *receive, void *context, struct error *error)
{
    struct address source;
    struct udp *udp =
        udp_source_for(target.address, &source, error) ? udp_open(source, error) : NULL;
    if (!udp)
        return NULL;
    struct link *link = mem_new(struct link);
    *link = (struct link){.loop = loop,
                          .udp = udp,
                          .target = target,
                          .token = token,
                          .receive = receive,
                          .context = context};
    loop_watch(loop, &link->watch, udp_fd(udp), EPOLLIN, on_readable, link);
    return link;
}

void link_close(struct link *link)
{
    if (!link)
        return;
    loop_unwatch(link->loop, &link->watch);
    udp_close(link->udp);
    free(link);
}

void link_send(struct link *link, const struct wire_packet *packet)
{
    char room[WIRE_SIZE_MAX];
    udp_send(link->udp, link->target.address, wire_encode(packet, link->token, room));
}

void link_flush(struct link *link)
{
    udp_flush(link->udp);
}

bool link_has_answered(const struct link *link)
{
    return link->answered;
}

bool link_blame(const struct link *link, struct error *error)
{
    return error_system(error,
                        "the switch at %s (from %s) does not answer; check that it runs "
                        "('falcon-swctl status' on its host), and that it has the same key",
                        address_format(link->target.address).text, link->target.origin);
}

/* A submitter that reaches the switch over loopback is on the switch's host. If the switch serves
 * other hosts too, their executors call that submitter where they find the switch. */

struct address link_listen_address(const struct link *link)
{
    struct address source = address_of(udp_fd(link->udp));
    bool shared = address_is_loopback(source) && udp_port_is_wildcard(link->target.address.port);
    return (struct address){shared ? INADDR_ANY : source.ip, 0};
}

struct address link_claim_address(const struct link *link, const struct wire_task *task)
{
    bool beside_switch =
        address_is_loopback(task->home) && !address_is_loopback(link->target.address);
    return (struct address){beside_switch ? link->target.address.ip : task->home.ip,
                            task->claim_port};
}
