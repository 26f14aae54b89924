#include "net/udp.h"

#include <netinet/udp.h>
#include <stdalign.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"

/* The kernel moves a train of datagrams for the price of one. All have the same two ends and the
 * same size, but the last may be shorter. */
enum {
    BATCH = 64,               /* trains in one system call */
    TRAIN_LENGTH_MAX = 64,    /* what every kernel with UDP_SEGMENT takes */
    TRAIN_SIZE_MAX = 65507,   /* the payload of one IP packet */
    TRAIN_ROOM = 65536 + 256, /* not a power of two, so that trains start in different cache sets */
    UNSENT_MAX = 256 << 10,   /* bytes, so that the receiver can start on a long burst */
    SOCKET_BUFFER = 4 << 20,  /* a burst of 5,000 datagrams; the kernel's rmem_max may cut it */
};

#define TRAIN_PATIENCE (100 * MILLISECOND)
#define SINGLY_FOR (30 * SECOND)

struct train {
    struct sockaddr_in address;
    struct iovec bytes;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    size_t length; /* of one being sent: its datagrams, and the size of the first */
    size_t step;
};

struct batch {
    struct mmsghdr headers[BATCH];
    struct train trains[BATCH];
    char *room; /* costs memory only where it has been written */
};

struct udp {
    int fd;
    bool segmenting;
    int64_t unanswered_since; /* a train left then, and nothing has arrived since; or 0 */
    int64_t singly_until;     /* or 0 */
    unsigned unsent;
    size_t unsent_bytes;
    struct batch in;
    struct batch out;
};

static void batch_init(struct batch *batch)
{
    batch->room = mem_check(malloc((size_t)BATCH * TRAIN_ROOM));
    for (size_t i = 0; i < BATCH; i++) {
        struct train *train = &batch->trains[i];
        train->bytes = (struct iovec){batch->room + i * TRAIN_ROOM, TRAIN_ROOM};
        batch->headers[i].msg_hdr = (struct msghdr){.msg_name = &train->address,
                                                    .msg_namelen = sizeof train->address,
                                                    .msg_iov = &train->bytes,
                                                    .msg_iovlen = 1,
                                                    .msg_control = train->control,
                                                    .msg_controllen = sizeof train->control};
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
    setsockopt(fd, SOL_UDP, UDP_GRO, &(int){1}, sizeof(int));
    struct udp *udp = mem_new(struct udp);
    udp->fd = fd;
    /* A kernel that does not know the option would send a train as one datagram. */
    udp->segmenting = setsockopt(fd, SOL_UDP, UDP_SEGMENT, &(int){0}, sizeof(int)) == 0;
    batch_init(&udp->in);
    batch_init(&udp->out);
    return udp;
}

void udp_close(struct udp *udp)
{
    if (!udp)
        return;
    close(udp->fd);
    free(udp->in.room);
    free(udp->out.room);
    free(udp);
}

int udp_fd(const struct udp *udp)
{
    return udp->fd;
}

size_t udp_buffer(const struct udp *udp)
{
    enum { CHARGE = 4096 }; /* a driver may give each a page */
    int bytes = 0;
    getsockopt(udp->fd, SOL_SOCKET, SO_RCVBUF, &bytes, &(socklen_t){sizeof bytes});
    return (size_t)bytes / CHARGE;
}

/* The size of the datagrams in a train of `size` bytes that has arrived. */
static size_t step_of(const struct msghdr *header, size_t size)
{
    const struct cmsghdr *note = CMSG_FIRSTHDR(header);
    int step = 0;
    if (note && note->cmsg_level == SOL_UDP && note->cmsg_type == UDP_GRO)
        memcpy(&step, CMSG_DATA(note), sizeof step);
    return step > 0 ? (size_t)step : size;
}

void udp_receive(struct udp *udp, udp_receiver *receive, void *context)
{
    struct batch *in = &udp->in;
    int count = recvmmsg(udp->fd, in->headers, BATCH, 0, NULL);
    udp->unanswered_since = count > 0 ? 0 : udp->unanswered_since;
    for (int i = 0; i < count; i++) {
        const struct train *train = &in->trains[i];
        struct address from = address_from_socket(&train->address);
        const char *bytes = train->bytes.iov_base;
        size_t size = in->headers[i].msg_len;
        size_t step = step_of(&in->headers[i].msg_hdr, size);
        in->headers[i].msg_hdr.msg_controllen = sizeof train->control;
        size_t at = 0;
        do {
            size_t whole = MIN(step, size - at);
            receive(context, from, (struct span){bytes + at, MIN(whole, UDP_PAYLOAD_MAX)});
            at += whole;
        } while (at < size);
    }
}

/* Only the last train to a destination may grow, or datagrams would overtake each other. */
static struct train *train_to_join(struct udp *udp, const struct sockaddr_in *to, size_t size)
{
    for (unsigned i = udp->unsent; i-- > 0;) {
        struct train *train = &udp->out.trains[i];
        if (train->address.sin_port != to->sin_port ||
            train->address.sin_addr.s_addr != to->sin_addr.s_addr)
            continue;
        bool open =
            train->bytes.iov_len == train->length * train->step && train->length < TRAIN_LENGTH_MAX;
        bool fits = size && size <= train->step && train->bytes.iov_len + size <= TRAIN_SIZE_MAX;
        return open && fits ? train : NULL;
    }
    return NULL;
}

void udp_send(struct udp *udp, struct address to, struct span payload)
{
    struct sockaddr_in address = address_to_socket(to);
    size_t size = MIN(payload.size, UDP_PAYLOAD_MAX);
    struct train *train =
        udp->segmenting && !udp->singly_until ? train_to_join(udp, &address, size) : NULL;
    if (!train) {
        train = &udp->out.trains[udp->unsent++];
        train->address = address;
        train->bytes.iov_len = train->length = 0;
        train->step = size;
    }
    memcpy((char *)train->bytes.iov_base + train->bytes.iov_len, payload.data, size);
    train->bytes.iov_len += size;
    train->length++;
    udp->unsent_bytes += size;
    if (udp->unsent == BATCH || udp->unsent_bytes >= UNSENT_MAX)
        udp_flush(udp);
}

static void state_step(struct msghdr *header, const struct train *train)
{
    uint16_t step = (uint16_t)train->step;
    header->msg_controllen = train->length > 1 ? CMSG_SPACE(sizeof step) : 0;
    struct cmsghdr *note = CMSG_FIRSTHDR(header);
    if (!note)
        return;
    *note = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof step), .cmsg_level = SOL_UDP, .cmsg_type = UDP_SEGMENT};
    memcpy(CMSG_DATA(note), &step, sizeof step);
}

/* A route refuses trains if its MTU is small, or its device cannot do checksums. The same errors
 * come of a bad address, which says nothing of other trains. */
static void recover(struct udp *udp, const struct train *train, int cause)
{
    if (train->length == 1 ||
        (cause != EIO && cause != EINVAL && cause != EMSGSIZE && cause != EOPNOTSUPP))
        return;
    const char *bytes = train->bytes.iov_base;
    for (size_t at = 0; at < train->bytes.iov_len; at += train->step) {
        if (sendto(udp->fd, bytes + at, MIN(train->step, train->bytes.iov_len - at), 0,
                   (const struct sockaddr *)&train->address, sizeof train->address) < 0)
            return;
        udp->segmenting = false;
    }
}

/* A virtual link may carry a train uncut to a peer that reads raw frames, and drops it. */
void udp_doubt_trains(struct udp *udp)
{
    int64_t now = clock_now();
    for (unsigned i = 0; i < udp->unsent && !udp->unanswered_since; i++)
        udp->unanswered_since = udp->out.trains[i].length > 1 ? now : 0;
    if (udp->unanswered_since && now - udp->unanswered_since > TRAIN_PATIENCE) {
        udp->singly_until = now + SINGLY_FOR;
        udp->unanswered_since = 0;
    } else if (now > udp->singly_until) {
        udp->singly_until = 0;
    }
}

void udp_flush(struct udp *udp)
{
    struct batch *out = &udp->out;
    for (unsigned i = 0; i < udp->unsent; i++)
        state_step(&out->headers[i].msg_hdr, &out->trains[i]);
    for (unsigned done = 0; done < udp->unsent;) {
        int sent = sendmmsg(udp->fd, out->headers + done, udp->unsent - done, 0);
        if (sent < 0)
            recover(udp, &out->trains[done], errno);
        done += sent > 0 ? (unsigned)sent : 1; /* one bad address must not hold up the rest */
    }
    udp->unsent = 0;
    udp->unsent_bytes = 0;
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
