#include "net/udp.h"

#include <netinet/udp.h>
#include <stdalign.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/idmap.h"
#include "base/mem.h"
#include "io/file.h"

/* glibc 2.28 lacks these. A kernel that lacks them refuses them, and datagrams then go singly. */
#ifndef UDP_SEGMENT
#define UDP_SEGMENT 103
#endif
#ifndef UDP_GRO
#define UDP_GRO 104
#endif

/* A train costs the kernel about as much as one datagram. All its datagrams have the same two ends
 * and the same size, but the last may be shorter. */
enum {
    BATCH = 64,               /* trains in one system call */
    TRAIN_LENGTH_MAX = 64,    /* what every kernel with UDP_SEGMENT takes */
    TRAIN_SIZE_MAX = 65507,   /* the payload of one IP packet */
    TRAIN_ROOM = 65536 + 256, /* not a power of two, so that trains start in different cache sets */
    UNSENT_MAX = 256 << 10,   /* bytes, so that the receiver can start on a long burst */
    SOCKET_BUFFER = 4 << 20,  /* a burst of 5,000 datagrams; the kernel's rmem_max may cut it */
};

/* A peer's local address is remembered until at least this many other peers have been heard. */
enum { PEERS_REMEMBERED = 1 << 16 };

#define GSO_REPLY_TIMEOUT (100 * MILLISECOND)
#define GSO_BACKOFF (30 * SECOND)

struct train {
    struct sockaddr_in address;
    struct iovec bytes;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int)) +
                                         CMSG_SPACE(sizeof(struct in_pktinfo))];
    size_t length; /* of one being sent: its datagrams, and the size of the first */
    size_t segment_size;
    in_addr_t source; /* of one being sent, or 0 for the route's choice */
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
    int64_t gso_off_until;    /* or 0 */
    unsigned unsent;
    size_t unsent_bytes;
    struct idmap sources[2]; /* by peer, where it last sent to; the newer table is first */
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
    idmap_free(&udp->sources[0]);
    idmap_free(&udp->sources[1]);
    free(udp->in.room);
    free(udp->out.room);
    free(udp);
}

void udp_answer_from_destination(struct udp *udp)
{
    if (address_of(udp->fd).ip == INADDR_ANY)
        setsockopt(udp->fd, IPPROTO_IP, IP_PKTINFO, &(int){1}, sizeof(int));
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

/* When the newer table is full, it replaces the older one. So peers that still send are kept. */
static void remember_source(struct udp *udp, struct address peer, in_addr_t source)
{
    struct idmap *newer = &udp->sources[0];
    void *value = (void *)(uintptr_t)source; // NOLINT(performance-no-int-to-ptr): never followed
    if (!value || idmap_get(newer, address_key(peer)) == value)
        return;
    idmap_remove(newer, address_key(peer));
    if (newer->count == PEERS_REMEMBERED) {
        idmap_free(&udp->sources[1]);
        udp->sources[1] = *newer;
        *newer = (struct idmap){0};
    }
    idmap_put(newer, address_key(peer), value);
}

static in_addr_t source_for(const struct udp *udp, struct address peer)
{
    const void *value = idmap_get(&udp->sources[0], address_key(peer));
    return (in_addr_t)(uintptr_t)(value ? value : idmap_get(&udp->sources[1], address_key(peer)));
}

/* Reads the control messages of a train of `size` bytes. Returns the size of its datagrams. */
static size_t read_control(struct udp *udp, struct msghdr *header, struct address from, size_t size)
{
    int segment_size = 0;
    for (struct cmsghdr *message = CMSG_FIRSTHDR(header); message;
         message = CMSG_NXTHDR(header, message)) {
        struct in_pktinfo arrival;
        if (message->cmsg_level == SOL_UDP && message->cmsg_type == UDP_GRO) {
            memcpy(&segment_size, CMSG_DATA(message), sizeof segment_size);
        } else if (message->cmsg_level == IPPROTO_IP && message->cmsg_type == IP_PKTINFO) {
            memcpy(&arrival, CMSG_DATA(message), sizeof arrival);
            remember_source(udp, from, arrival.ipi_spec_dst.s_addr);
        }
    }
    return segment_size > 0 ? (size_t)segment_size : size;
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
        size_t segment_size = read_control(udp, &in->headers[i].msg_hdr, from, size);
        in->headers[i].msg_hdr.msg_controllen = sizeof train->control;
        size_t at = 0;
        do {
            size_t whole = MIN(segment_size, size - at);
            receive(context, from, (struct span){bytes + at, MIN(whole, UDP_PAYLOAD_MAX)});
            at += whole;
        } while (at < size);
    }
}

/* Only the last train to a destination may grow, or datagrams would overtake each other. */
static struct train *find_open_train(struct udp *udp, const struct sockaddr_in *to, size_t size)
{
    for (unsigned i = udp->unsent; i-- > 0;) {
        struct train *train = &udp->out.trains[i];
        if (train->address.sin_port != to->sin_port ||
            train->address.sin_addr.s_addr != to->sin_addr.s_addr)
            continue;
        bool open = train->bytes.iov_len == train->length * train->segment_size &&
                    train->length < TRAIN_LENGTH_MAX;
        bool fits =
            size && size <= train->segment_size && train->bytes.iov_len + size <= TRAIN_SIZE_MAX;
        return open && fits ? train : NULL;
    }
    return NULL;
}

void udp_send(struct udp *udp, struct address to, struct span payload)
{
    struct sockaddr_in address = address_to_socket(to);
    size_t size = MIN(payload.size, UDP_PAYLOAD_MAX);
    struct train *train =
        udp->segmenting && !udp->gso_off_until ? find_open_train(udp, &address, size) : NULL;
    if (!train) {
        train = &udp->out.trains[udp->unsent++];
        train->address = address;
        train->bytes.iov_len = train->length = 0;
        train->segment_size = size;
        train->source = source_for(udp, to);
    }
    memcpy((char *)train->bytes.iov_base + train->bytes.iov_len, payload.data, size);
    train->bytes.iov_len += size;
    train->length++;
    udp->unsent_bytes += size;
    if (udp->unsent == BATCH || udp->unsent_bytes >= UNSENT_MAX)
        udp_flush(udp);
}

static void add_control(struct msghdr *header, int level, int type, const void *data, size_t size)
{
    struct cmsghdr *message = (void *)((char *)header->msg_control + header->msg_controllen);
    *message = (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = level, .cmsg_type = type};
    memcpy(CMSG_DATA(message), data, size);
    header->msg_controllen += CMSG_SPACE(size);
}

static void write_control(struct msghdr *header, const struct train *train, bool segmented)
{
    uint16_t segment_size = (uint16_t)train->segment_size;
    struct in_pktinfo departure = {.ipi_spec_dst.s_addr = train->source};
    header->msg_controllen = 0;
    if (train->source)
        add_control(header, IPPROTO_IP, IP_PKTINFO, &departure, sizeof departure);
    if (segmented)
        add_control(header, SOL_UDP, UDP_SEGMENT, &segment_size, sizeof segment_size);
}

/* A route refuses trains if its MTU is small, or its device cannot do checksums. The same errors
 * come of a bad address, which says nothing of other trains. */
static void recover(struct udp *udp, struct msghdr header, const struct train *train, int cause)
{
    if (train->length == 1 ||
        (cause != EIO && cause != EINVAL && cause != EMSGSIZE && cause != EOPNOTSUPP))
        return;
    write_control(&header, train, false);
    for (size_t at = 0; at < train->bytes.iov_len; at += train->segment_size) {
        struct iovec one = {(char *)train->bytes.iov_base + at,
                            MIN(train->segment_size, train->bytes.iov_len - at)};
        header.msg_iov = &one;
        if (sendmsg(udp->fd, &header, 0) < 0)
            return;
        udp->segmenting = false;
    }
}

/* A virtual link may carry a train uncut to a peer that reads raw frames, and drops it. */
void udp_check_gso(struct udp *udp)
{
    int64_t now = clock_now();
    for (unsigned i = 0; i < udp->unsent && !udp->unanswered_since; i++)
        udp->unanswered_since = udp->out.trains[i].length > 1 ? now : 0;
    if (udp->unanswered_since && now - udp->unanswered_since > GSO_REPLY_TIMEOUT) {
        udp->gso_off_until = now + GSO_BACKOFF;
        udp->unanswered_since = 0;
    } else if (now > udp->gso_off_until) {
        udp->gso_off_until = 0;
    }
}

void udp_flush(struct udp *udp)
{
    struct batch *out = &udp->out;
    for (unsigned i = 0; i < udp->unsent; i++)
        write_control(&out->headers[i].msg_hdr, &out->trains[i], out->trains[i].length > 1);
    for (unsigned done = 0; done < udp->unsent;) {
        int sent = sendmmsg(udp->fd, out->headers + done, udp->unsent - done, 0);
        if (sent < 0)
            recover(udp, out->headers[done].msg_hdr, &out->trains[done], errno);
        done += sent > 0 ? (unsigned)sent : 1; /* one bad address must not hold up the rest */
    }
    udp->unsent = 0;
    udp->unsent_bytes = 0;
}

bool udp_source_for(struct address remote, struct address *source, struct error *error)
{
    AUTO(file_close) int fd = open_socket();
    if (fd < 0 || address_connect(fd, remote) < 0)
        return error_errno(error, "cannot reach %s", address_format(remote).text);
    *source = (struct address){address_of(fd).ip, 0};
    return true;
}

bool udp_port_is_wildcard(uint16_t port)
{
    /* Only a wildcard covers a loopback address that nobody would choose. Sharing the address lets
     * several processes ask at once. */
    const struct address unlikely = {0x7ffefdfc, port};
    AUTO(file_close) int fd = open_socket();
    return fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
           address_bind(fd, unlikely) < 0 && errno == EADDRINUSE;
}
