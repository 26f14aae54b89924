#include "switch/playback.h"

#include <string.h>
#include <sys/param.h>

#include "switch/capture/control_record.h"
#include "switch/capture/datagram.h"

/* The limit on the bytes that are held back, and the epoch to use if no reply states one. */
enum { HELD_MAX = 64 << 20, DEFAULT_EPOCH = 1 };

/* A datagram that is held back. Its payload follows it in the buffer. */
struct held {
    int64_t date;
    struct packet_udp datagram;
};

void playback_free(struct playback *playback)
{
    engine_destroy(playback->engine);
    buf_free(&playback->held);
}

static bool boot(struct playback *playback, uint64_t epoch, struct error *error)
{
    const struct playback_options *options = &playback->options;
    engine_destroy(playback->engine);
    struct engine *engine = control_plane_boot(options->engine, options->program_name,
                                               options->program, playback->token, error);
    playback->engine = engine;
    if (!engine)
        return false;
    engine_write(engine, "epoch", 0, epoch);
    control_plane_apply(engine, options->settings ? options->settings : &control_plane_defaults);
    return true;
}

static bool is_switch(const struct playback *playback, struct address address)
{
    return playback->known != PLAYBACK_BY_NOTHING && address_is_same(address, playback->address);
}

/* Converts a datagram between the protocol versions of the capture and of the program. */
static struct span translate(const struct playback *playback, struct span payload, unsigned from,
                             unsigned to, char room[WIRE_SIZE_MAX])
{
    bool applies =
        playback->version && from != to && wire_version(payload, playback->token) == from;
    return applies ? datagram_convert(payload, to, room) : payload;
}

static void on_reply(void *context, struct span frame)
{
    const struct playback *playback = context;
    struct packet_udp reply;
    if (!packet_read_bare_udp(frame, &reply))
        return;
    reply.payload.size = MIN(reply.payload.size, UDP_PAYLOAD_MAX);
    char room[WIRE_SIZE_MAX];
    reply.payload = translate(playback, reply.payload, WIRE_VERSION, playback->version, room);
    playback->options.take(playback->options.context, playback->date, &reply);
}

static bool follow_record(struct playback *playback, const json_t *record, struct error *error)
{
    uint64_t epoch = 0;
    if (control_record_is_load(record, &epoch))
        return boot(playback, epoch, error);
    if (!playback->options.settings)
        control_record_apply(record, playback->engine);
    return true;
}

static bool run(struct playback *playback, int64_t date, const struct packet_udp *datagram,
                struct error *error)
{
    json_auto_t *record =
        is_switch(playback, datagram->from) ? control_record_parse(datagram) : NULL;
    if (record)
        return follow_record(playback, record, error);
    if (!is_switch(playback, datagram->to))
        return true;
    playback->count++;
    playback->date = date;
    struct span payload = {datagram->payload.data, MIN(datagram->payload.size, UDP_PAYLOAD_MAX)};
    char converted[WIRE_SIZE_MAX];
    payload = translate(playback, payload, playback->version, WIRE_VERSION, converted);
    char room[FRAME_SIZE_MAX];
    return (wire_version(payload, playback->token) == WIRE_VERSION &&
            wire_is_for_control_plane(payload)) ||
           engine_process(playback->engine, frame_wrap(datagram->from, datagram->to, payload, room),
                          (struct frame_sink){on_reply, playback}) ||
           error_input(error, "%s recirculates a packet without end",
                       playback->options.program_name);
}

static void learn(struct playback *playback, const struct packet_udp *datagram)
{
    uint64_t token = 0;
    struct wire_packet packet;
    unsigned version = datagram_open(datagram->payload, &token, &packet);
    if (!version)
        return;
    bool is_reply = datagram_is_reply(&packet);
    unsigned proof = is_reply                               ? PLAYBACK_BY_REPLY
                     : token == playback->options.key_token ? PLAYBACK_BY_KEY
                                                            : PLAYBACK_BY_REQUEST;
    if (proof > playback->known) {
        playback->known = proof;
        playback->address = is_reply ? datagram->from : datagram->to;
        playback->token = token;
        playback->version = version;
    }
    if (is_reply && is_switch(playback, datagram->from))
        playback->epoch = packet.epoch;
}

static bool run_held(struct playback *playback, struct error *error)
{
    bool going = boot(playback, playback->epoch ? playback->epoch : DEFAULT_EPOCH, error);
    for (size_t at = 0; going && at < playback->held.size;) {
        struct held held;
        memcpy(&held, playback->held.data + at, sizeof held);
        held.datagram.payload.data = playback->held.data + at + sizeof held;
        at += sizeof held + held.datagram.payload.size;
        going = run(playback, held.date, &held.datagram, error);
    }
    buf_free(&playback->held);
    return going;
}

bool playback_add(struct playback *playback, int64_t date, const struct packet_udp *datagram,
                  struct error *error)
{
    if (playback->engine)
        return run(playback, date, datagram, error);
    learn(playback, datagram);
    const struct held held = {date, *datagram};
    buf_add(&playback->held, (struct span){(const char *)&held, sizeof held});
    buf_add(&playback->held, datagram->payload);
    if (playback->held.size > HELD_MAX && playback->known == PLAYBACK_BY_NOTHING)
        playback->held.size = 0;
    return (!playback->epoch && playback->held.size <= HELD_MAX) || run_held(playback, error);
}

bool playback_finish(struct playback *playback, struct error *error)
{
    return playback->engine || run_held(playback, error);
}
