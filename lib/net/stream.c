#include "net/stream.h"

#include <linux/sockios.h>
#include <linux/tcp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"

#define LAZY_LONGEST (10 * MILLISECOND)

enum {
    READ_SIZE = 256 * 1024,
    IDLE_BUFFER_MAX = 4096, /* a thousand quiet streams must not hold a large buffer each */

    /* An idle stream to a host that has vanished ends after 30 seconds. */
    KEEPALIVE_IDLE_S = 10,
    KEEPALIVE_INTERVAL_S = 5,
    KEEPALIVE_PROBES = 4,
};

struct stream {
    struct loop *loop;
    int fd;
    struct channel *channel;
    const struct stream_handlers *handlers;
    void *context;
    struct buf in;
    struct buf out;
    bool paused;
    bool blocked; /* the socket has no room for `out` */
    struct loop_watch watch;
    struct loop_timer flush;
};

static int open_socket(void)
{
    return socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

int stream_listen(struct address local, struct error *error)
{
    int fd = open_socket();
    if (fd < 0 || address_bind(fd, local) < 0 || listen(fd, SOMAXCONN) < 0) {
        error_errno(error, "cannot listen on %s", address_format(local).text);
        file_close(&fd);
    }
    return fd;
}

int stream_call(struct address remote)
{
    int fd = open_socket();
    if (fd >= 0 && address_connect(fd, remote) < 0 && errno != EINPROGRESS) {
        int cause = errno;
        file_close(&fd);
        errno = cause;
    }
    return fd;
}

int stream_accept(int listener, struct address *remote)
{
    struct sockaddr_in peer = {0};
    socklen_t size = sizeof peer;
    int fd = accept4(listener, (struct sockaddr *)&peer, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    *remote = address_from_socket(&peer);
    return fd;
}

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

static void close_with_errno(const struct stream *stream, int cause)
{
    bool gone = cause == ECONNREFUSED || cause == ECONNRESET || cause == EPIPE;
    stream->handlers->closed(stream->context, gone, strerror(cause));
}

static void shrink_if_empty(struct buf *buf)
{
    if (buf->size == 0 && buf->capacity > IDLE_BUFFER_MAX)
        buf_free(buf);
}

static loop_callback on_socket;

static void update_watch(struct stream *stream)
{
    uint32_t events = (stream->paused ? 0 : EPOLLIN) | (stream->blocked ? EPOLLOUT : 0);
    loop_watch(stream->loop, &stream->watch, stream->fd, events, on_socket, stream);
}

static void flush(void *context)
{
    struct stream *stream = context;
    if (!stream->out.size)
        return;
    ssize_t sent = send(stream->fd, stream->out.data, stream->out.size, MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN && !stream_is_ready(stream)) {
        close_with_errno(stream, errno);
        return;
    }
    if (sent >= 0)
        buf_drop(&stream->out, (size_t)sent);
    else if (errno != EAGAIN)
        stream->out.size = 0; /* reading finds the end, after what the peer has already sent */
    stream->blocked = stream->out.size > 0;
    shrink_if_empty(&stream->out);
    update_watch(stream);
    if (!stream->blocked && stream->handlers->drained)
        stream->handlers->drained(stream->context);
}

void stream_flush(struct stream *stream)
{
    if (stream->out.size && !stream->blocked)
        loop_set_timer(stream->loop, &stream->flush, 0, flush, stream);
}

static bool deliver(struct stream *stream, struct error *error)
{
    bool shaking_hands = !stream_is_ready(stream);
    size_t offset = 0;
    struct span message;
    enum channel_event event = CHANNEL_HUNGRY;
    while ((event = channel_receive(stream->channel, &stream->in, &offset, &message, error)) !=
           CHANNEL_HUNGRY) {
        if (event == CHANNEL_READY)
            stream->handlers->ready(stream->context);
        else if (event == CHANNEL_BROKEN ||
                 !stream->handlers->message(stream->context, message, error))
            return false;
    }
    buf_drop(&stream->in, offset);
    shrink_if_empty(&stream->in);
    if (shaking_hands)
        stream_flush(stream);
    return true;
}

/* False if the stream is no more. */
static bool receive(struct stream *stream)
{
    char bytes[READ_SIZE];
    ssize_t got = recv(stream->fd, bytes, sizeof bytes, 0);
    if (got < 0 && errno == EAGAIN)
        return true;
    struct error error;
    if (got < 0) {
        close_with_errno(stream, errno);
    } else if (got == 0) {
        stream->handlers->closed(stream->context, true, "the connection was closed");
    } else {
        buf_add(&stream->in, (struct span){bytes, (size_t)got});
        if (deliver(stream, &error))
            return true;
        if (!stream_is_ready(stream) && stream->out.size) /* it lets the peer tell what is wrong */
            send(stream->fd, stream->out.data, stream->out.size, MSG_NOSIGNAL);
        stream->handlers->closed(stream->context, false, error.text);
    }
    return false;
}

static void on_socket(void *context)
{
    struct stream *stream = context;
    if ((stream->paused || receive(stream)) && stream->blocked)
        flush(stream);
}

struct stream *stream_create(struct loop *loop, int fd, enum channel_role role,
                             const struct channel_terms *terms,
                             const struct stream_handlers *handlers, void *context)
{
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_S);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_S);
    set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);

    struct stream *stream = mem_new(struct stream);
    *stream = (struct stream){.loop = loop, .fd = fd, .handlers = handlers, .context = context};
    stream->channel = channel_create(role, terms, &stream->out);
    update_watch(stream);
    stream_flush(stream);
    return stream;
}

void stream_destroy(struct stream *stream)
{
    if (!stream)
        return;
    loop_unwatch(stream->loop, &stream->watch);
    loop_stop_timer(&stream->flush);
    close(stream->fd);
    channel_destroy(stream->channel);
    buf_free(&stream->in);
    buf_free(&stream->out);
    free(stream);
}

bool stream_is_ready(const struct stream *stream)
{
    return channel_is_ready(stream->channel);
}

void stream_send(struct stream *stream, struct span message)
{
    channel_send(stream->channel, message);
    stream_flush(stream);
}

void stream_send_lazily(struct stream *stream, struct span message)
{
    channel_send(stream->channel, message);
    if (!stream->blocked && !stream->flush.callback)
        loop_set_timer(stream->loop, &stream->flush, clock_now() + LAZY_LONGEST, flush, stream);
}

size_t stream_backlog(const struct stream *stream)
{
    return stream->out.size;
}

bool stream_is_delivered(const struct stream *stream)
{
    int unacknowledged = 0;
    ioctl(stream->fd, SIOCOUTQ, &unacknowledged);
    return stream->out.size == 0 && unacknowledged == 0;
}

bool stream_is_unheard(const struct stream *stream, int64_t ns)
{
    struct tcp_info info = {0};
    socklen_t size = sizeof info;
    getsockopt(stream->fd, IPPROTO_TCP, TCP_INFO, &info, &size);
    bool has_room = info.tcpi_snd_wnd >= info.tcpi_snd_mss;
    return !stream_is_delivered(stream) && (has_room || info.tcpi_probes > 1) &&
           info.tcpi_last_ack_recv * MILLISECOND > ns;
}

void stream_pause(struct stream *stream, bool paused)
{
    stream->paused = paused;
    update_watch(stream);
}
