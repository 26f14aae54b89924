/* The native engine against its reference, rte_swx. */

#include "support/rig.h"
#include "support/test.h"

#include <sys/param.h>

#include "falcon/proto/fit.h"

enum { PACKETS = 60000, HOSTS = 6, NODES = 7 };

/* What follows a datagram is left over from the pipeline's own headers, and no port sends it. */
static void add_reply(void *replies, struct span frame)
{
    struct address to;
    struct span payload;
    assert_true(frame_unwrap(frame, &to, &payload));
    buf_add(replies, (struct span){frame.data, FRAME_HEADERS_SIZE + payload.size});
}

static uint64_t random_tags(uint64_t *seed)
{
    return (uint64_t)test_random(seed, 4) << 62 | test_random(seed, 4);
}

static struct amounts random_amounts(uint64_t *seed, uint32_t most)
{
    return (struct amounts){.memory_bytes = (uint64_t)test_random(seed, most) << 40,
                            .time_ns = (int64_t)test_random(seed, most) * 100000 * SECOND,
                            .cpus = (uint16_t)test_random(seed, most),
                            .gpus = (uint16_t)test_random(seed, most),
                            .named_count = (uint8_t)test_random(seed, 2),
                            .named = {{test_random(seed, 3), test_random(seed, most), ""}}};
}

static void add_room(uint64_t *seed, struct wire_packet *packet)
{
    struct amounts room = random_amounts(seed, 6);
    packet->has_room = true;
    packet->room = fit_pack_room(&room);
    packet->scope = test_random(seed, 2) * test_random(seed, WIRE_SCOPES);
    packet->replaces = !test_random(seed, 4);
    packet->results_size = MIN(packet->results_size, WIRE_RESULTS_MAX - WIRE_ROOM_SIZE);
}

static void fill_tasks(uint64_t *seed, struct wire_packet *packet)
{
    for (size_t i = 0; i < sizeof packet->results; i++)
        packet->results[i] = (char)test_random(seed, 256);
    for (size_t i = 0; i < wire_task_count(packet); i++) {
        struct wire_task *task = &packet->tasks[i];
        *task = (struct wire_task){*seed,
                                   (uint64_t)test_random(seed, UINT32_MAX) << 9,
                                   rig_host((uint8_t)test_random(seed, HOSTS)),
                                   (uint16_t)test_random(seed, 65536),
                                   {0},
                                   (uint16_t)test_random(seed, test_random(seed, 8) ? 1 : 65536)};
        for (size_t n = test_random(seed, 2) * WIRE_NODES_MAX; n > 0; n--)
            task->nodes[n - 1] = (uint16_t)(1 + test_random(seed, NODES) * 9001);
        if (packet->full)
            packet->details[i].tags = random_tags(seed);
        struct amounts needs = random_amounts(seed, 2);
        if (packet->full && !test_random(seed, 8))
            fit_write_needs(&needs, &packet->details[i]);
    }
}

/* `flood` makes for more tasks than requests. */
static struct span random_frame(uint64_t *seed, bool flood, char room[FRAME_SIZE_MAX])
{
    static const enum wire_op ops[] = {WIRE_SUBMIT,   WIRE_REQUEST, WIRE_COMPLETE,
                                       WIRE_COMPLETE, WIRE_SUBMIT,  WIRE_SUBMIT};
    uint32_t rare = test_random(seed, 200);
    struct wire_packet packet = {.op = rare == 0   ? WIRE_SWEEP
                                       : rare == 1 ? WIRE_LEAVE
                                                   : ops[test_random(seed, flood ? 6 : 4)]};
    packet.full = packet.op != WIRE_REQUEST && rare > 1 && test_random(seed, 2);
    packet.count =
        (uint16_t)test_random(seed, packet.op == WIRE_SUBMIT ? WIRE_FULL_LIST_MAX + 1 : 5);
    packet.ahead = (uint16_t)(test_random(seed, 2) * test_random(seed, 6));
    packet.ticket = test_random(seed, UINT32_MAX);
    packet.priority = test_random(seed, WIRE_PRIORITIES);
    packet.status = (enum wire_status)test_random(seed, 4);
    packet.epoch = 5 + !test_random(seed, 4);
    packet.sequence = test_random(seed, UINT32_MAX);
    packet.results_size = test_random(seed, WIRE_RESULTS_MAX + 1);
    packet.place.node = (uint16_t)(1 + test_random(seed, NODES) * 9001);
    packet.place.rack = (uint16_t)test_random(seed, 3);
    packet.place.tags = random_tags(seed);
    if ((packet.op == WIRE_REQUEST || packet.op == WIRE_COMPLETE) && test_random(seed, 4))
        add_room(seed, &packet);
    fill_tasks(seed, &packet);
    struct span frame = rig_frame(rig_host((uint8_t)test_random(seed, HOSTS)), &packet, room);
    if (test_random(seed, 20) == 0) { /* a fault, in anything but the UDP length */
        size_t at = test_random(seed, FRAME_HEADERS_SIZE + WIRE_HEADER_SIZE);
        if (at != 38 && at != 39)
            room[at] = (char)(room[at] ^ 1 << test_random(seed, 3));
    }
    return frame;
}

static void compare_registers(const struct spec *spec, const struct rig *rigs)
{
    for (const struct spec_register *at = spec->registers;
         at < spec->registers + spec->register_count; at++) {
        for (uint32_t index = 0; index < at->size; index++) {
            uint64_t values[2] = {1, 2};
            for (size_t i = 0; i < 2; i++)
                engine_read(rigs[i].engine, at->name, index, &values[i]);
            if (values[0] != values[1])
                fail_msg("%s[%u] is %ju and %ju", at->name, index, (uintmax_t)values[0],
                         (uintmax_t)values[1]);
        }
    }
}

/* How often the paths that have no counter of their own were taken. */
struct paths {
    size_t unparked_ahead;
    size_t at_head;
};

static void count_paths(struct paths *paths, struct span replies, const struct rig *rig,
                        uint64_t head_before)
{
    struct wire_packet first;
    paths->at_head += (int32_t)(control_plane_read(rig->engine, "retrieve_ptr") - head_before) < 0;
    paths->unparked_ahead +=
        wire_decode(span_skip(replies, FRAME_HEADERS_SIZE), RIG_TOKEN, &first) &&
        first.op == WIRE_PARKED && !first.count;
}

TEST(both_engines_give_the_same_replies_and_registers)
{
    struct error error;
    struct spec *spec = spec_parse("built-in", spec_builtin(), &error);
    struct rig rigs[2];
    for (size_t i = 0; i < 2; i++) {
        rig_start_on(&rigs[i], i ? &engine_native : &engine_swx);
        rig_set(&rigs[i], "epoch", 5);
        rig_set(&rigs[i], "add_ptr", UINT32_MAX - 999);
        rig_set(&rigs[i], "retrieve_ptr", UINT32_MAX - 999);
        control_plane_apply(rigs[i].engine, &(struct control_plane_settings){20, true, 2, 5});
    }
    uint64_t seed = 1;
    struct buf replies[2] = {0};
    struct paths paths = {0};
    for (int n = 0; n < PACKETS; n++) {
        char room[FRAME_SIZE_MAX];
        struct span frame = random_frame(&seed, n / 500 % 2, room);
        uint64_t head = control_plane_read(rigs[1].engine, "retrieve_ptr");
        for (size_t i = 0; i < 2; i++) {
            replies[i].size = 0;
            assert_true(
                engine_process(rigs[i].engine, frame, (struct frame_sink){add_reply, &replies[i]}));
        }
        assert_span_equal(buf_span(&replies[1]), buf_span(&replies[0]));
        count_paths(&paths, buf_span(&replies[1]), &rigs[1], head);
    }
    assert_true(paths.unparked_ahead > 100 && paths.at_head > 100);
    compare_registers(spec, rigs);
    const char *reached[] = {"malformed",   "unauthorized", "rejected",      "skipped",  "returned",
                             "placed_node", "placed_rack",  "placed_remote", "completed"};
    for (size_t i = 0; i < ARRAY_LENGTH(reached); i++)
        assert_true(control_plane_read(rigs[1].engine, reached[i]) > 100);
    for (size_t i = 0; i < 2; i++) {
        rig_stop(&rigs[i]);
        buf_free(&replies[i]);
    }
    spec_destroy(spec);
}

RUN_TESTS(cmocka_unit_test(both_engines_give_the_same_replies_and_registers))
