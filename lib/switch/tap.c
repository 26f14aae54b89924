#include "switch/tap.h"

#include <poll.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"
#include "io/json_document.h"
#include "switch/note.h"
#include "switch/scheduler.h"

/* The backlog is 80,000 small packets: a reader that misses a few turns on the processor at full
 * rate still loses none. */
enum { READERS_MAX = 8, BACKLOG_MAX = 16 << 20 };

#define LAST_PATIENCE SECOND

struct reader {
    struct tap *tap;
    int fd;
    struct loop_watch watch;
    struct loop_timer flush;
    struct buf backlog;
    size_t sent; /* of the backlog */
    uint64_t dropped;
    bool ending;
};

struct stand_in {
    struct engine engine;
    struct tap *tap;
};

struct tap {
    struct loop *loop;
    struct address own;
    struct engine **slot;
    struct engine *real;     /* NULL while the slot has it */
    struct engine_kind kind; /* under the real one's name */
    struct stand_in proxy;
    struct stand_in listener;
    struct frame_sink out;
    struct reader *readers[READERS_MAX];
    size_t reader_count;
};

static void remove_reader(struct reader *reader)
{
    struct tap *tap = reader->tap;
    size_t index = 0;
    while (tap->readers[index] != reader)
        index++;
    tap->readers[index] = tap->readers[--tap->reader_count];
    if (!tap->reader_count) {
        *tap->slot = tap->real;
        tap->real = NULL;
    }
    loop_unwatch(tap->loop, &reader->watch);
    loop_stop_timer(&reader->flush);
    close(reader->fd);
    buf_free(&reader->backlog);
    free(reader);
}

static void add_record(struct reader *reader, struct tap_record record)
{
    record.dropped = reader->dropped;
    buf_add(&reader->backlog, (struct span){(const char *)&record, sizeof record});
}

static void end(struct reader *reader)
{
    if (!reader->ending)
        add_record(reader, (struct tap_record){.is_end = true});
    reader->ending = true;
}

/* Returns whether the reader is still owed anything, now or later. */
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
        loop_watch(reader->tap->loop, &reader->watch, reader->fd,
                   (reader->ending ? 0U : EPOLLIN) | (reader->backlog.size ? EPOLLOUT : 0U), serve,
                   reader);
}

static void copy_datagram(const struct tap *tap, struct address from, struct address to,
                          struct span payload)
{
    payload.size = MIN(payload.size, UDP_PAYLOAD_MAX);
    const struct tap_record record = {.date = clock_date(),
                                      .from_ip = from.ip,
                                      .to_ip = to.ip,
                                      .from_port = from.port,
                                      .to_port = to.port,
                                      .size = (uint16_t)payload.size};
    for (size_t i = 0; i < tap->reader_count; i++) {
        struct reader *reader = tap->readers[i];
        if (reader->ending || reader->backlog.size - reader->sent > BACKLOG_MAX) {
            reader->dropped++;
            continue;
        }
        if (!reader->backlog.size)
            loop_set_timer(tap->loop, &reader->flush, 0, serve, reader);
        add_record(reader, record);
        buf_add(&reader->backlog, payload);
    }
}

void tap_copy(struct tap *tap, struct span frame)
{
    struct address to;
    struct span payload;
    if (tap->reader_count && frame_unwrap(frame, &to, &payload))
        copy_datagram(tap, frame_source(frame), to, payload);
}

static void copy_note(const struct tap *tap, json_t *note)
{
    struct buf text = {0};
    json_document_write(&text, note);
    copy_datagram(tap, tap->own, (struct address){tap->own.ip, 0}, buf_span(&text));
    buf_free(&text);
    json_decref(note);
}

static struct tap *tap_of(struct engine *engine)
{
    return ((struct stand_in *)engine)->tap;
}

static void on_reply(void *context, struct span frame)
{
    struct tap *tap = context;
    tap_copy(tap, frame);
    tap->out.take(tap->out.context, frame);
}

static bool tapped_process(struct engine *engine, struct span frame, struct frame_sink out)
{
    struct tap *tap = tap_of(engine);
    tap_copy(tap, frame);
    tap->out = out;
    return tap->real->kind->process(tap->real, frame, (struct frame_sink){on_reply, tap});
}

static bool tapped_read(struct engine *engine, const char *name, uint32_t index, uint64_t *value)
{
    struct engine *real = tap_of(engine)->real;
    return real->kind->read(real, name, index, value);
}

static bool tapped_write(struct engine *engine, const char *name, uint32_t index, uint64_t value)
{
    const struct tap *tap = tap_of(engine);
    bool written =
        engine == &tap->listener.engine || tap->real->kind->write(tap->real, name, index, value);
    if (written)
        copy_note(tap, note_of_write(name, index, value));
    return written;
}

static void tapped_destroy(struct engine *engine)
{
    struct engine *real = tap_of(engine)->real;
    real->kind->destroy(real);
}

static void stand_in(struct tap *tap)
{
    tap->real = *tap->slot;
    tap->kind = (struct engine_kind){.name = tap->real->kind->name,
                                     .destroy = tapped_destroy,
                                     .process = tapped_process,
                                     .read = tapped_read,
                                     .write = tapped_write};
    *tap->slot = &tap->proxy.engine;
}

struct tap *tap_create(struct loop *loop, struct engine **engine, struct address own)
{
    struct tap *tap = mem_new(struct tap);
    *tap = (struct tap){.loop = loop, .own = own, .slot = engine};
    tap->proxy = tap->listener = (struct stand_in){{&tap->kind}, tap};
    return tap;
}

void tap_destroy(struct tap *tap)
{
    int64_t deadline = clock_now() + LAST_PATIENCE;
    for (size_t i = tap ? tap->reader_count : 0; i-- > 0;) {
        struct reader *reader = tap->readers[i];
        end(reader);
        for (bool owed = true; owed;)
            owed = send_some(reader) && file_wait(reader->fd, POLLOUT, deadline);
        remove_reader(reader);
    }
    free(tap);
}

bool tap_add_reader(struct tap *tap, int fd, struct error *error)
{
    if (fd < 0)
        return error_system(error, "the switch has no descriptor to spare for a capture");
    if (tap->reader_count == READERS_MAX) {
        close(fd);
        return error_system(error, "%d captures are running already", READERS_MAX);
    }
    if (!tap->reader_count)
        stand_in(tap);
    struct reader *reader = mem_new(struct reader);
    *reader = (struct reader){.tap = tap, .fd = fd};
    tap->readers[tap->reader_count++] = reader;
    loop_watch(tap->loop, &reader->watch, fd, EPOLLIN, serve, reader);
    return true;
}

void tap_follow_load(struct tap *tap)
{
    if (!tap->reader_count)
        return;
    stand_in(tap);
    copy_note(tap, note_of_load(scheduler_read(tap->real, "epoch")));
}

struct engine *tap_listener(struct tap *tap)
{
    return tap->reader_count ? &tap->listener.engine : NULL;
}
