#include "support/rig.h"

#include "support/test.h"

static const struct address own_address = {0x0a000001, 7411};

struct address rig_host(uint8_t n)
{
    return (struct address){0xc0a80100 + n, (uint16_t)(40000 + n)};
}

void rig_start(struct rig *rig)
{
    struct error error;
    *rig = (struct rig){scheduler_boot(&engine_swx, "built-in", spec_builtin(), RIG_TOKEN, &error),
                        NULL, 0};
    if (!rig->engine)
        fail_msg("%s", error.text);
}

void rig_stop(struct rig *rig)
{
    engine_swx.destroy(rig->engine);
    free(rig->replies);
}

struct span rig_frame(struct address from, const struct wire_packet *packet,
                      char room[FRAME_SIZE_MAX])
{
    char datagram[WIRE_SIZE_MAX];
    return frame_wrap(from, own_address, wire_encode(packet, RIG_TOKEN, datagram), room);
}

struct rig_reply rig_read_reply(struct span frame)
{
    struct rig_reply reply = {0};
    struct span payload = {0};
    assert_true(frame_unwrap(frame, &reply.to, &payload));
    assert_true(wire_decode(payload, RIG_TOKEN, &reply.packet));
    assert_int_equal(payload.size,
                     WIRE_HEADER_SIZE + wire_task_count(&reply.packet) * WIRE_TASK_SIZE);

    /* Its headers are those of a datagram from the switch. */
    char expected[FRAME_SIZE_MAX];
    frame_wrap(own_address, reply.to, payload, expected);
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
    assert_true(engine_swx.process(rig->engine, frame, (struct frame_sink){keep_reply, rig}));
}

void rig_send(struct rig *rig, struct address from, const struct wire_packet *packet)
{
    char room[FRAME_SIZE_MAX];
    rig_send_frame(rig, rig_frame(from, packet, room));
}

void rig_set(const struct rig *rig, const char *name, uint64_t value)
{
    assert_true(engine_swx.write(rig->engine, name, 0, value));
}
