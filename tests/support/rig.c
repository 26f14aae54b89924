#include "support/rig.h"

#include <stdio.h>

#define INCLUDE_SPEC(name)                                                                         \
    __asm__(".section .rodata\n" #name "_spec:\n"                                                  \
            ".incbin \"p4/" #name ".spec\"\n"                                                      \
            ".byte 0\n"                                                                            \
            ".previous\n");                                                                        \
    extern const char name##_spec[] __attribute__((visibility("hidden")))

INCLUDE_SPEC(falcon);
INCLUDE_SPEC(tofino1);
INCLUDE_SPEC(tofino2);

const struct rig_profile rig_profiles[RIG_PROFILES] = {
    {"software", falcon_spec, {0, 131072, 65536}},
    {"tofino1", tofino1_spec, {WIRE_LACKS_ALL, 65536, 8192}},
    {"tofino2", tofino2_spec, {WIRE_LACKS_CALLS | WIRE_LACKS_NEEDS, 16384, 8192}},
};

const struct rig_profile *rig_profile = &rig_profiles[RIG_SOFTWARE];

bool rig_has(unsigned features)
{
    return !(rig_profile->abilities.lacks & features);
}

int rig_run_tests(const struct rig_test *tests, size_t count)
{
    int failed = 0;
    AUTO_FREE struct CMUnitTest *chosen = mem_array(struct CMUnitTest, count);
    for (size_t profile = 0; profile < RIG_PROFILES; profile++) {
        rig_profile = &rig_profiles[profile];
        size_t chosen_count = 0;
        for (size_t i = 0; i < count; i++)
            if (rig_has(tests[i].features))
                chosen[chosen_count++] = tests[i].test;
        printf("profile %s\n", rig_profile->name);
        failed += _cmocka_run_group_tests(rig_profile->name, chosen, chosen_count, NULL, NULL);
    }
    return failed != 0;
}

struct address rig_host(uint8_t n)
{
    return (struct address){0xc0a80100 + n, (uint16_t)(40000 + n)};
}

void rig_start_on(struct rig *rig, const struct engine_kind *kind)
{
    struct error error;
    *rig =
        (struct rig){.engine = control_plane_boot(kind, rig_profile->name,
                                                  span_of(rig_profile->text), RIG_TOKEN, &error)};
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
