/* Tests needs and room by sending packets to the compiled P4 program. */

#include "support/rig.h"
#include "support/test.h"

#include "falcon/proto/fit.h"

enum { SUBMITTER = 1, EXECUTOR = 2 };

#define MIB (UINT64_C(1) << 20)

static struct rig rig;
static uint32_t ticket;

static int start(void **state)
{
    rig_start(&rig);
    ticket = UINT32_MAX - 1;
    return 0;
}

static int stop(void **state)
{
    rig_stop(&rig);
    return 0;
}

/* Returns the serials of the tasks that the last packet has assigned, as the digits of a number. */
static uint64_t assigned(void)
{
    uint64_t serials = 0;
    for (size_t i = 0; i < rig.reply_count; i++)
        if (rig.replies[i].packet.op == WIRE_ASSIGN)
            serials = serials * 10 + rig.replies[i].packet.tasks[0].serial;
    return serials;
}

static uint64_t submit(uint64_t serial, struct amounts needs)
{
    struct wire_packet list = {.op = WIRE_SUBMIT,
                               .count = 1,
                               .tasks = {{.serial = serial}},
                               .full = !amounts_are_empty(&needs)};
    fit_write_needs(&needs, list.details);
    rig_send(&rig, rig_host(SUBMITTER), &list);
    return assigned();
}

static struct wire_packet request_of(uint16_t wanted, struct amounts room)
{
    return (struct wire_packet){.op = WIRE_REQUEST,
                                .count = wanted,
                                .ticket = ticket++,
                                .has_room = true,
                                .room = fit_pack_room(&room)};
}

static uint64_t send_request(struct wire_packet request)
{
    rig_send(&rig, rig_host(EXECUTOR), &request);
    return assigned();
}

/* The request is not parked. */
static uint64_t ask(uint16_t wanted, struct amounts room)
{
    struct wire_packet request = request_of(wanted, room);
    request.ahead = wanted;
    return send_request(request);
}

static struct amounts cpus(uint16_t count)
{
    return (struct amounts){.cpus = count};
}

TEST(each_amount_must_be_there_up_to_the_largest)
{
    const struct amounts most = {.memory_bytes = ((UINT64_C(1) << 23) - 1) * MIB,
                                 .time_ns = AMOUNTS_TIME_MAX_S * SECOND,
                                 .cpus = UINT16_MAX,
                                 .gpus = AMOUNTS_GPUS_MAX,
                                 .named_count = 1,
                                 .named = {{5, 64, ""}}};
    const struct amounts least = {MIB, SECOND, 1, 1, 1, {{5, 1, ""}}};
    for (const struct amounts *needs = &least; needs; needs = needs == &least ? &most : NULL) {
        struct amounts lacking[] = {most, most, most, most, most};
        lacking[0].memory_bytes = needs->memory_bytes - 1;
        lacking[1].time_ns = needs->time_ns - 1;
        lacking[2].cpus = (uint16_t)(needs->cpus - 1);
        lacking[3].gpus = (uint16_t)(needs->gpus - 1);
        lacking[4].named[0].amount = needs->named[0].amount - 1;
        submit(1, *needs);
        for (size_t i = 0; i < ARRAY_LENGTH(lacking); i++)
            assert_int_equal(ask(1, lacking[i]), 0);
        assert_int_equal(
            send_request((struct wire_packet){.op = WIRE_REQUEST, .count = 1, .ahead = 1}), 0);
        assert_int_equal(ask(1, *needs), 1);
    }
}

TEST(plain_tasks_take_a_cpu_each_and_a_sized_one_ends_the_request)
{
    const uint16_t widths[] = {0, 4, 0, 2, 1, 0};
    for (size_t i = 0; i < ARRAY_LENGTH(widths); i++)
        submit(i + 1, cpus(widths[i]));
    assert_int_equal(ask(4, cpus(4)), 134);
    assert_int_equal(rig.replies[0].packet.status, 0);
    assert_int_equal(rig.replies[1].packet.status, WIRE_PASSED_SIZED);
    assert_int_equal(rig.replies[2].packet.count, 0);
    assert_int_equal(ask(4, cpus(4)), 2);
    assert_int_equal(ask(4, cpus(0)), 6);
}

TEST(a_request_can_be_for_sized_tasks_or_for_gpus_alone)
{
    const struct amounts with_gpu = {.cpus = 1, .gpus = 1};
    struct wire_packet request = request_of(1, with_gpu);
    request.scope = WIRE_SCOPE_GPUS;
    send_request(request);
    assert_int_equal(submit(1, cpus(0)), 0);
    assert_int_equal(submit(2, cpus(1)), 0);
    assert_int_equal(submit(3, with_gpu), 3);
    request.scope = WIRE_SCOPE_SIZED;
    assert_int_equal(send_request(request), 2);
    assert_int_equal(ask(1, with_gpu), 1);
}

TEST(a_parked_request_is_told_what_it_has_passed_over)
{
    const unsigned expected[] = {0, WIRE_PASSED_SIZED, WIRE_PASSED_SIZED | WIRE_PASSED_GPUS};
    for (size_t i = 0; i < ARRAY_LENGTH(expected); i++) {
        ask(1, cpus(1));
        assert_int_equal(rig.replies[0].packet.op, WIRE_PARKED);
        assert_int_equal(rig.replies[0].packet.status, expected[i]);
        submit(i + 1, (struct amounts){.cpus = 2, .gpus = i > 0});
    }
}

TEST(a_new_task_finds_the_parked_request_that_has_room)
{
    for (uint16_t count = 1; count <= 3; count++)
        send_request(request_of(1, cpus(count)));
    assert_int_equal(submit(1, cpus(4)), 0);
    assert_int_equal(submit(2, cpus(3)), 2);
    assert_int_equal(rig.replies[0].packet.ticket, ticket - 1);
    assert_int_equal(control_plane_read(rig.engine, "waiting_slots"), 2);
}

TEST(a_request_replaces_only_its_senders_earlier_ones)
{
    struct address twin = {rig_host(EXECUTOR).ip + 1, rig_host(EXECUTOR).port};
    struct wire_packet other = request_of(1, cpus(4));
    send_request(request_of(2, cpus(4)));
    rig_send(&rig, twin, &other);
    struct wire_packet replacing = request_of(0, cpus(0));
    replacing.replaces = true;
    send_request(replacing);
    assert_int_equal(rig.reply_count, 0);
    send_request(request_of(1, cpus(1)));
    assert_int_equal(submit(1, cpus(4)), 1);
    assert_true(address_is_same(rig.replies[0].to, twin));
    assert_int_equal(submit(2, cpus(4)), 0);
    assert_int_equal(submit(3, cpus(0)), 3);
    assert_int_equal(control_plane_read(rig.engine, "waiting_slots"), 0);
}

TEST(a_completion_is_forwarded_without_its_room)
{
    for (int full = 0; full < 2; full++) {
        submit(7, cpus(2));
        struct wire_packet completion = request_of(1, cpus(2));
        completion.op = WIRE_COMPLETE;
        completion.full = full;
        completion.tasks[0] = (struct wire_task){.serial = 5, .submitter = rig_host(SUBMITTER)};
        completion.results_size = WIRE_RESULTS_MAX - WIRE_ROOM_SIZE;
        memset(completion.results, 'r', completion.results_size);
        assert_int_equal(send_request(completion), 7);
        const struct wire_packet *forwarded = &rig.replies[full].packet;
        assert_true(forwarded->op == WIRE_COMPLETED && forwarded->tasks[0].serial == 5);
        assert_int_equal(forwarded->results_size, full ? completion.results_size : 0);
        assert_memory_equal(forwarded->results, completion.results, forwarded->results_size);
    }
}

TEST(a_sized_task_keeps_its_place_until_the_next_sweep)
{
    submit(1, cpus(2));
    for (int i = 0; i < 100; i++) {
        ask(1, cpus(1));
        assert_int_equal(rig.reply_count, 1);
    }
    rig_send(&rig, RIG_ADDRESS, &(struct wire_packet){.op = WIRE_SWEEP});
    assert_true(rig.reply_count == 1 && rig.replies[0].packet.status == WIRE_UNSUITED);
    assert_int_equal(control_plane_read(rig.engine, "queued"), 0);
}

static struct amounts random_amounts(uint64_t *seed)
{
    struct amounts amounts = {.cpus = 1};
    for (uint32_t id = 0; amounts.named_count < AMOUNTS_NAMES_MAX && test_random(seed, 5);) {
        id += 1 + test_random(seed, 1000);
        amounts.named[amounts.named_count++] =
            (struct amounts_named){id, 1 + test_random(seed, 1U << test_random(seed, 24)), ""};
    }
    amounts.memory_bytes = (uint64_t)test_random(seed, UINT32_MAX) << test_random(seed, 14);
    amounts.time_ns = (int64_t)test_random(seed, 1U << test_random(seed, 32)) * MILLISECOND;
    return amounts;
}

TEST(whatever_fits_is_assigned_with_its_exact_needs)
{
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        struct amounts room = random_amounts(&seed);
        struct amounts needs = room;
        for (size_t n = 0; n < needs.named_count; n++)
            needs.named[n].amount -=
                test_random(&seed, needs.named[n].amount) * test_random(&seed, 2);
        submit(1, needs);
        assert_int_equal(ask(1, room), 1);
        struct amounts carried;
        fit_read_needs(rig.replies[0].packet.details, &carried);
        assert_true(amounts_are_equal(&carried, &needs));
    }
}

TEST(whatever_is_assigned_for_an_understated_room_fits)
{
    uint64_t seed = 2;
    size_t matches = 0;
    for (int i = 0; i < 5000; i++) {
        struct amounts room = random_amounts(&seed);
        room.memory_bytes += 2 * MIB;
        room.time_ns += 2 * SECOND;
        struct amounts needs = {
            .memory_bytes = room.memory_bytes + 1 - test_random(&seed, 2) * 2 * MIB,
            .time_ns = room.time_ns + 1 - test_random(&seed, 2) * 2 * SECOND,
            .named_count = room.named_count > 0,
            .named = {room.named[test_random(&seed, room.named_count ? room.named_count : 1)]}};
        needs.named[0].amount = (needs.named[0].amount >> test_random(&seed, 3)) + 1;
        struct wire_packet request = request_of(1, room);
        request.ahead = 1;
        request.room = fit_pack_understated(&room);
        submit(1, needs);
        bool is_match = send_request(request);
        assert_true(!is_match || amounts_fit(&needs, &room));
        matches += is_match;
        rig_send(&rig, RIG_ADDRESS, &(struct wire_packet){.op = WIRE_SWEEP});
    }
    assert_true(matches > 100);
}

#define ON_RIG(name) cmocka_unit_test_setup_teardown(name, start, stop)

RUN_TESTS(ON_RIG(whatever_is_assigned_for_an_understated_room_fits),
          ON_RIG(each_amount_must_be_there_up_to_the_largest),
          ON_RIG(plain_tasks_take_a_cpu_each_and_a_sized_one_ends_the_request),
          ON_RIG(a_request_can_be_for_sized_tasks_or_for_gpus_alone),
          ON_RIG(a_parked_request_is_told_what_it_has_passed_over),
          ON_RIG(a_new_task_finds_the_parked_request_that_has_room),
          ON_RIG(a_request_replaces_only_its_senders_earlier_ones),
          ON_RIG(a_completion_is_forwarded_without_its_room),
          ON_RIG(a_sized_task_keeps_its_place_until_the_next_sweep),
          ON_RIG(whatever_fits_is_assigned_with_its_exact_needs))
