#include "support/rig.h"

#include "support/test.h"

struct address rig_host(uint8_t n)
{
    return (struct address){0xc0a80100 + n, (uint16_t)(40000 + n)};
}

void rig_start_on(struct rig *rig, const struct engine_kind *kind)
{
    struct error error;
    *rig = (struct rig){control_plane_boot(kind, "built-in", spec_builtin(), RIG_TOKEN, &error),
                        NULL, 0};
    if (!rig->engine)
        fail_msg("%s", error.text);
}

void rig_start(struct rig *rig)
{
    rig_start_on(rig, &engine_swx);
}

void rig_stop(struct rig *rig)
{
    engine_destroy(rig->engine);
    free(rig->replies);
}

struct span rig_frame(struct address from, const struct wire_packet *packet,
                      char room[FRAME_SIZE_MAX])
{
    char datagram[WIRE_SIZE_MAX];
    return frame_wrap(from, RIG_ADDRESS, wire_encode(packet, RIG_TOKEN, datagram), room);
}

struct rig_reply rig_read_reply(struct span frame)
{
    struct rig_reply reply = {0};
    struct span payload = {0};
    assert_true(frame_unwrap(frame, &reply.to, &payload));
    assert_true(wire_decode(payload, RIG_TOKEN, &reply.packet));
    char expected[FRAME_SIZE_MAX];
    assert_int_equal(payload.size, wire_encode(&reply.packet, RIG_TOKEN, expected).size);

    /* Its headers are those of a datagram from the switch. */
    frame_wrap(RIG_ADDRESS, reply.to, payload, expected);
    assert_memory_equal(frame.data, expected, FRAME_HEADERS_SIZE);
    return reply;
}

static void keep_reply(void *context, struct span frame)
{
    struct rig *rig = context;
    *mem_append(rig->replies, rig->reply_count) = rig_read_reply(frame);
}

void rig_send_frame(struct rig *rig, struct span frame)
{
    rig->reply_count = 0;
    assert_true(engine_process(rig->engine, frame, (struct frame_sink){keep_reply, rig}));
}

void rig_send(struct rig *rig, struct address from, const struct wire_packet *packet)
{
    char room[FRAME_SIZE_MAX];
    rig_send_frame(rig, rig_frame(from, packet, room));
}

void rig_set(const struct rig *rig, const char *name, uint64_t value)
{
    assert_true(engine_write(rig->engine, name, 0, value));
}
