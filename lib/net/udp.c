#include "net/udp.h"

#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"

enum {
    BATCH = 64,
    SOCKET_BUFFER = 4 << 20, /* a burst of 5,000 datagrams; the kernel's rmem_max may cut it */
};

struct batch {
    struct mmsghdr headers[BATCH];
    struct iovec vectors[BATCH];
    struct sockaddr_in addresses[BATCH];
    char payloads[BATCH][UDP_PAYLOAD_MAX];
};

struct udp {
    int fd;
    unsigned unsent;
    struct batch in;
    struct batch out;
};

static void batch_init(struct batch *batch)
{
    for (size_t i = 0; i < BATCH; i++) {
        batch->vectors[i] = (struct iovec){batch->payloads[i], UDP_PAYLOAD_MAX};
        batch->headers[i].msg_hdr = (struct msghdr){.msg_name = &batch->addresses[i],
                                                    .msg_namelen = sizeof batch->addresses[i],
                                                    .msg_iov = &batch->vectors[i],
                                                    .msg_iovlen = 1};
    }
}

static int open_socket(void)
{
    return socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

struct udp *udp_open(struct address local, struct error *error)
{
    int fd = open_socket();
    if (fd < 0 || address_bind(fd, local) < 0) {
        int cause = errno;
        error_errno(error, "cannot listen on %s", address_format(local).text);
        file_close(&fd);
        errno = cause;
        return NULL;
    }
    setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){SOCKET_BUFFER}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER}, sizeof(int));
    struct udp *udp = mem_new(struct udp);
    udp->fd = fd;
    batch_init(&udp->in);
    batch_init(&udp->out);
    return udp;
}

void udp_close(struct udp *udp)
{
    if (!udp)
        return;
    close(udp->fd);
    free(udp);
}

int udp_fd(const struct udp *udp)
{
    return udp->fd;
}

void udp_receive(struct udp *udp, udp_receiver *receive, void *context)
{
    struct batch *in = &udp->in;
    int count = recvmmsg(udp->fd, in->headers, BATCH, 0, NULL);
    for (int i = 0; i < count; i++)
        receive(context, address_from_socket(&in->addresses[i]),
                (struct span){in->payloads[i], in->headers[i].msg_len});
}

void udp_send(struct udp *udp, struct address to, struct span payload)
{
    struct batch *out = &udp->out;
    unsigned i = udp->unsent++;
    out->addresses[i] = address_to_socket(to);
    out->vectors[i].iov_len = MIN(payload.size, UDP_PAYLOAD_MAX);
    memcpy(out->payloads[i], payload.data, out->vectors[i].iov_len);
    if (udp->unsent == BATCH)
        udp_flush(udp);
}

void udp_flush(struct udp *udp)
{
    for (unsigned done = 0; done < udp->unsent;) {
        int sent = sendmmsg(udp->fd, udp->out.headers + done, udp->unsent - done, 0);
        done += sent > 0 ? (unsigned)sent : 1; /* one bad address must not hold up the rest */
    }
    udp->unsent = 0;
}

bool udp_source_for(struct address remote, struct address *source, struct error *error)
{
    int fd = open_socket();
    bool routed = fd >= 0 && address_connect(fd, remote) == 0;
    if (routed)
        *source = (struct address){address_of(fd).ip, 0};
    else
        error_errno(error, "cannot reach %s", address_format(remote).text);
    file_close(&fd);
    return routed;
}

bool udp_port_is_wildcard(uint16_t port)
{
    /* Only a wildcard covers a loopback address that nobody would choose. Sharing the address lets
     * several processes ask at once. */
    const struct address unlikely = {0x7ffefdfc, port};
    int fd = open_socket();
    bool covered = fd >= 0 &&
                   setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                   address_bind(fd, unlikely) < 0 && errno == EADDRINUSE;
    file_close(&fd);
    return covered;
}
