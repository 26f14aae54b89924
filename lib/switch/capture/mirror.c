#include "switch/capture/mirror.h"

#include <poll.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"
#include "io/json_document.h"
#include "switch/capture/control_record.h"

/* The backlog is 80,000 small packets: a reader that misses a few turns on the processor at full
 * rate still loses none. */
enum { READERS_MAX = 8, BACKLOG_MAX = 16 << 20 };

#define DRAIN_TIMEOUT SECOND

struct reader {
    struct mirror *mirror;
    int fd;
    struct loop_watch watch;
    struct loop_timer flush;
    struct buf backlog;
    size_t sent; /* of the backlog */
    uint64_t dropped;
    bool ending;
};

struct mirror {
    struct engine proxy; /* first, so that its address is the mirror's */
    struct loop *loop;
    struct address own;
    struct engine **slot;
    struct engine *real;     /* NULL while there is no reader */
    struct engine_kind kind; /* the proxy's, with the real engine's name */
    struct frame_sink out;
    struct reader *readers[READERS_MAX];
    size_t reader_count;
};

static void remove_reader(struct reader *reader)
{
    struct mirror *mirror = reader->mirror;
    size_t index = 0;
    while (mirror->readers[index] != reader)
        index++;
    mirror->readers[index] = mirror->readers[--mirror->reader_count];
    if (!mirror->reader_count) {
        *mirror->slot = mirror->real;
        mirror->real = NULL;
    }
    loop_unwatch(mirror->loop, &reader->watch);
    loop_stop_timer(&reader->flush);
    close(reader->fd);
    buf_free(&reader->backlog);
    free(reader);
}

static void add_record(struct reader *reader, struct mirror_record record)
{
    record.dropped = reader->dropped;
    buf_add(&reader->backlog, (struct span){(const char *)&record, sizeof record});
}

static void end(struct reader *reader)
{
    if (!reader->ending)
        add_record(reader, (struct mirror_record){.is_end = true});
    reader->ending = true;
}

/* Sends some of the backlog. Returns false once the reader has had everything, or has gone. */
static bool send_some(struct reader *reader)
{
    struct buf *backlog = &reader->backlog;
    ssize_t sent = send(reader->fd, backlog->data + reader->sent, backlog->size - reader->sent,
                        MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0)
        return errno == EAGAIN;
    reader->sent += (size_t)sent;
    if (reader->sent >= backlog->size / 2) {
        buf_drop(backlog, reader->sent);
        reader->sent = 0;
    }
    return backlog->size || !reader->ending;
}

static void serve(void *context)
{
    struct reader *reader = context;
    if (!reader->ending && (recv(reader->fd, &(char){0}, 1, MSG_DONTWAIT) >= 0 || errno != EAGAIN))
        end(reader);
    if (reader->backlog.size && !send_some(reader))
        remove_reader(reader);
    else
        loop_watch(reader->mirror->loop, &reader->watch, reader->fd,
                   (reader->ending ? 0U : EPOLLIN) | (reader->backlog.size ? EPOLLOUT : 0U), serve,
                   reader);
}

static void copy_datagram(const struct mirror *mirror, struct address from, struct address to,
                          struct span payload)
{
    payload.size = MIN(payload.size, UDP_PAYLOAD_MAX);
    const struct mirror_record record = {.date = clock_date(),
                                         .from_ip = from.ip,
                                         .to_ip = to.ip,
                                         .from_port = from.port,
                                         .to_port = to.port,
                                         .size = (uint16_t)payload.size};
    for (size_t i = 0; i < mirror->reader_count; i++) {
        struct reader *reader = mirror->readers[i];
        if (reader->ending || reader->backlog.size - reader->sent > BACKLOG_MAX) {
            reader->dropped++;
            continue;
        }
        if (!reader->backlog.size)
            loop_set_timer(mirror->loop, &reader->flush, 0, serve, reader);
        add_record(reader, record);
        buf_add(&reader->backlog, payload);
    }
}

void mirror_copy(struct mirror *mirror, struct span frame)
{
    struct packet_udp udp;
    if (mirror->reader_count && packet_read_bare_udp(frame, &udp))
        copy_datagram(mirror, udp.from, udp.to, udp.payload);
}

static void copy_control_record(const struct mirror *mirror, json_t *record)
{
    AUTO(buf_free) struct buf text = {0};
    json_document_write(&text, record);
    copy_datagram(mirror, mirror->own, (struct address){mirror->own.ip, 0}, buf_span(&text));
    json_decref(record);
}

static void on_reply(void *context, struct span frame)
{
    struct mirror *mirror = context;
    mirror_copy(mirror, frame);
    mirror->out.take(mirror->out.context, frame);
}

static bool proxy_process(struct engine *engine, struct span frame, struct frame_sink out)
{
    struct mirror *mirror = (struct mirror *)engine;
    mirror_copy(mirror, frame);
    mirror->out = out;
    return engine_process(mirror->real, frame, (struct frame_sink){on_reply, mirror});
}

static bool proxy_read(struct engine *engine, const char *name, uint32_t index, uint64_t *value)
{
    return engine_read(((struct mirror *)engine)->real, name, index, value);
}

static bool proxy_write(struct engine *engine, const char *name, uint32_t index, uint64_t value)
{
    const struct mirror *mirror = (struct mirror *)engine;
    bool written = engine_write(mirror->real, name, index, value);
    if (written)
        copy_control_record(mirror, control_record_write(name, index, value));
    return written;
}

static void proxy_destroy(struct engine *engine)
{
    engine_destroy(((struct mirror *)engine)->real);
}

static void interpose(struct mirror *mirror)
{
    mirror->real = *mirror->slot;
    mirror->kind = (struct engine_kind){.name = mirror->real->kind->name,
                                        .destroy = proxy_destroy,
                                        .process = proxy_process,
                                        .read = proxy_read,
                                        .write = proxy_write};
    *mirror->slot = &mirror->proxy;
}

struct mirror *mirror_create(struct loop *loop, struct engine **engine, struct address own)
{
    struct mirror *mirror = mem_new(struct mirror);
    *mirror = (struct mirror){.proxy = {&mirror->kind}, .loop = loop, .own = own, .slot = engine};
    return mirror;
}

void mirror_destroy(struct mirror *mirror)
{
    int64_t deadline = clock_now() + DRAIN_TIMEOUT;
    for (size_t i = mirror ? mirror->reader_count : 0; i-- > 0;) {
        struct reader *reader = mirror->readers[i];
        end(reader);
        for (bool owed = true; owed;)
            owed = send_some(reader) && file_wait(reader->fd, POLLOUT, deadline);
        remove_reader(reader);
    }
    free(mirror);
}

bool mirror_add_reader(struct mirror *mirror, int fd, struct error *error)
{
    if (fd < 0)
        return error_system(error, "the switch has no descriptor to spare for a capture");
    if (mirror->reader_count == READERS_MAX) {
        close(fd);
        return error_system(error, "%d captures are running already", READERS_MAX);
    }
    if (!mirror->reader_count)
        interpose(mirror);
    struct reader *reader = mem_new(struct reader);
    *reader = (struct reader){.mirror = mirror, .fd = fd};
    mirror->readers[mirror->reader_count++] = reader;
    loop_watch(mirror->loop, &reader->watch, fd, EPOLLIN, serve, reader);
    return true;
}

void mirror_follow_load(struct mirror *mirror)
{
    if (!mirror->reader_count)
        return;
    interpose(mirror);
    uint64_t epoch = 0;
    engine_read(mirror->real, "epoch", 0, &epoch);
    copy_control_record(mirror, control_record_load(epoch));
}
