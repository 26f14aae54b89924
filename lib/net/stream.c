#include "net/stream.h"

#include <limits.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"

#ifndef TCP_RTO_MAX_MS /* Linux before 6.15 ignores it */
#define TCP_RTO_MAX_MS 44
#endif

#define LAZY_DELAY_MAX (10 * MILLISECOND)

enum {
    READ_SIZE = 256 * 1024,
    IDLE_BUFFER_MAX = 4096, /* a thousand quiet streams must not hold a large buffer each */
    STATE_ESTABLISHED = 1,  /* <linux/tcp.h> does not name it */
    RETRANSMIT_LONGEST_MS = 2000,
    KEEPALIVE_PROBES = 127, /* the most that Linux allows */
};

struct stream {
    struct loop *loop;
    int fd;
    struct channel *channel;
    const struct stream_handlers *handlers;
    void *context;
    struct buf in;
    struct buf out;
    size_t out_start; /* the bytes before it have been sent; 0 if `out` is empty */
    bool paused;
    bool blocked;   /* the socket has no room for `out` */
    bool is_broken; /* so it is to end in a reset */
    bool is_delivering;
    bool is_destroyed; /* by a handler, and so freed when that has returned */
    int failure;       /* an errno, from sending */
    struct loop_watch watch;
    struct loop_timer flush;

    uint64_t written; /* to the socket */
    uint64_t mark;    /* the bytes that had been sent at `marked_at`, or 0 */
    int64_t marked_at;
    int64_t looked_at; /* when the segments that had come were last counted */
    uint32_t segments;
};

static int open_socket(void)
{
    return socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

/* SO_REUSEADDR allows a port whose last connections are in TIME_WAIT. Of two programs that bind it
 * at once, one then fails in listen(). */
static int listen_on(struct address local, struct error *error)
{
    int fd = open_socket();
    if (fd >= 0 && local.port)
        set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    if (fd < 0 || address_bind(fd, local) < 0 || listen(fd, SOMAXCONN) < 0) {
        int cause = errno;
        error_errno(error, "cannot listen on %s", address_format(local).text);
        file_close(&fd);
        errno = cause;
    }
    return fd;
}

int stream_listen(struct stream_range range, struct error *error)
{
    for (struct address local = {range.ip, range.first_port};; local.port++) {
        int fd = listen_on(local, error);
        if (fd >= 0 || errno != EADDRINUSE || local.port >= range.last_port)
            return fd;
    }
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

static void close_with_errno(const struct stream *stream, int cause)
{
    enum stream_end end = cause == ECONNREFUSED ? STREAM_REFUSED
                          : cause == ECONNRESET ? STREAM_RESET
                          : cause == EPIPE      ? STREAM_CLOSED
                                                : STREAM_FAILED;
    stream->handlers->closed(stream->context, end, strerror(cause));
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

static ssize_t send_out(const struct stream *stream)
{
    return send(stream->fd, stream->out.data + stream->out_start,
                stream->out.size - stream->out_start, MSG_NOSIGNAL);
}

/* Moving the rest up after each send would take quadratic time for a long backlog. */
static void drop_sent(struct stream *stream, size_t count)
{
    stream->out_start += count;
    if (stream->out_start > stream->out.size / 2) {
        buf_drop(&stream->out, stream->out_start);
        stream->out_start = 0;
    }
}

static void flush(void *context)
{
    struct stream *stream = context;
    channel_flush(stream->channel);
    if (!stream->out.size)
        return;
    ssize_t sent = send_out(stream);
    if (sent < 0 && errno != EAGAIN && !stream_is_ready(stream)) {
        close_with_errno(stream, errno);
        return;
    }
    if (sent >= 0) {
        drop_sent(stream, (size_t)sent);
        stream->written += (size_t)sent;
    } else if (errno != EAGAIN) { /* reading finds the end, after what the peer has already sent */
        stream->failure = stream->failure ? stream->failure : errno;
        stream->out.size = stream->out_start = 0;
    }
    stream->blocked = stream->out.size > 0;
    shrink_if_empty(&stream->out);
    update_watch(stream);
}

static bool has_unsent(const struct stream *stream)
{
    return stream->out.size || channel_has_queued(stream->channel);
}

void stream_flush(struct stream *stream)
{
    if (has_unsent(stream) && !stream->blocked)
        loop_set_timer(stream->loop, &stream->flush, 0, flush, stream);
}

static bool deliver(struct stream *stream, struct error *error)
{
    bool shaking_hands = !stream_is_ready(stream);
    size_t offset = 0;
    struct span message;
    enum channel_event event = CHANNEL_INCOMPLETE;
    while (!stream->is_destroyed &&
           (event = channel_receive(stream->channel, &stream->in, &offset, &message, error)) !=
               CHANNEL_INCOMPLETE) {
        if (event == CHANNEL_BROKEN)
            return false;
        if (event == CHANNEL_READY)
            stream->handlers->ready(stream->context);
        else
            stream->handlers->message(stream->context, message);
    }
    buf_drop(&stream->in, offset);
    shrink_if_empty(&stream->in);
    if (shaking_hands)
        stream_flush(stream);
    return true;
}

/* An orderly close would tell the peer that this end has finished. */
static void abort_stream(struct stream *stream, const char *reason)
{
    bool was_ready = stream_is_ready(stream);
    stream->is_broken = was_ready;
    if (was_ready)
        setsockopt(stream->fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
                   sizeof(struct linger));
    stream->handlers->closed(stream->context, was_ready ? STREAM_RESET : STREAM_FAILED, reason);
}

/* Returns false if the stream has been destroyed. */
static bool receive(struct stream *stream)
{
    char bytes[READ_SIZE];
    ssize_t got = recv(stream->fd, bytes, sizeof bytes, 0);
    if (got < 0 && errno == EAGAIN)
        return true;
    if (got <= 0) {
        int cause = got < 0 ? errno : stream->failure;
        if (cause && cause != EPIPE)
            close_with_errno(stream, cause);
        else
            stream->handlers->closed(stream->context, STREAM_CLOSED, "the connection was closed");
        return false;
    }
    buf_add(&stream->in, (struct span){bytes, (size_t)got});
    struct error error;
    stream->is_delivering = true;
    bool is_sound = deliver(stream, &error);
    stream->is_delivering = false;
    if (is_sound && !stream->is_destroyed)
        return true;
    if (is_sound)
        stream_destroy(stream);
    else
        abort_stream(stream, error.text);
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
    /* After an outage a caller's TCP tries again within seconds, and it never gives up by itself.
     */
    if (role == CHANNEL_CALLER) {
        set_option(fd, IPPROTO_TCP, TCP_RTO_MAX_MS, RETRANSMIT_LONGEST_MS);
        set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, INT_MAX);
    }
    struct stream *stream = mem_new(struct stream);
    *stream = (struct stream){.loop = loop, .fd = fd, .handlers = handlers, .context = context};
    stream->channel = channel_create(role, terms, &stream->out);
    update_watch(stream);
    stream_flush(stream);
    return stream;
}

void stream_finish(int fd)
{
    shutdown(fd, SHUT_WR);
    // cppcheck-suppress nullPointer ; with MSG_TRUNC, TCP discards the bytes
    recv(fd, NULL, INT_MAX, MSG_TRUNC | MSG_DONTWAIT);
}

void stream_destroy(struct stream *stream)
{
    if (!stream)
        return;
    stream->is_destroyed = true;
    if (stream->is_delivering)
        return;
    channel_flush(stream->channel);
    if (stream->out.size)
        send_out(stream);
    if (!stream->is_broken)
        stream_finish(stream->fd);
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
    channel_queue(stream->channel, message);
    stream_flush(stream);
}

void stream_send_lazily(struct stream *stream, struct span message)
{
    channel_queue(stream->channel, message);
    if (!stream->blocked && !stream->flush.callback)
        loop_set_timer(stream->loop, &stream->flush, clock_now() + LAZY_DELAY_MAX, flush, stream);
}

void stream_keep_alive(struct stream *stream, int seconds)
{
    set_option(stream->fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(stream->fd, IPPROTO_TCP, TCP_KEEPIDLE, seconds);
    set_option(stream->fd, IPPROTO_TCP, TCP_KEEPINTVL, seconds);
    set_option(stream->fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);
}

static size_t unacknowledged_bytes(const struct stream *stream)
{
    int bytes = 0;
    ioctl(stream->fd, SIOCOUTQ, &bytes);
    return (size_t)bytes;
}

bool stream_is_delivered(const struct stream *stream)
{
    return !has_unsent(stream) && unacknowledged_bytes(stream) == 0;
}

/* TCP_INFO, with the peer's receive window. Linux has `tcpi_snd_wnd` since 5.4, and older headers
 * lack the name, so it is found by its offset. */
union tcp_state {
    struct tcp_info info;
    struct {
        char before[228];
        uint32_t window;
    };
};

/* A closed window means that the peer has unread bytes. Any segment that it sends repeats that. */
int64_t stream_confirm(struct stream *stream, int64_t now)
{
    size_t unacknowledged = unacknowledged_bytes(stream);
    union tcp_state state = {.window = 1}; /* an older kernel leaves this as it is */
    getsockopt(stream->fd, IPPROTO_TCP, TCP_INFO, &state, &(socklen_t){sizeof state});
    const struct tcp_info info = state.info;
    if (info.tcpi_state != STATE_ESTABLISHED) /* the kernel has dropped what was not delivered */
        return 0;

    int64_t confirmed_at = 0;
    if (stream->written - unacknowledged >= stream->mark) {
        confirmed_at = stream->marked_at;
        channel_flush(stream->channel);
        stream->mark = stream->written + stream->out.size - stream->out_start;
        stream->marked_at = now;
    }
    bool is_shut = !state.window || (state.window < info.tcpi_snd_mss && !info.tcpi_unacked);
    if (unacknowledged && is_shut && info.tcpi_segs_in != stream->segments)
        confirmed_at = stream->looked_at;
    stream->segments = info.tcpi_segs_in;
    stream->looked_at = now;
    return confirmed_at;
}

void stream_pause(struct stream *stream, bool paused)
{
    stream->paused = paused;
    update_watch(stream);
}
