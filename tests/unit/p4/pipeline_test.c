/* Sends packets to each profile of the P4 program on DPDK, and checks its replies and registers. */

#include "support/rig.h"
#include "support/test.h"

#include "base/bytes.h"

enum { SUBMITTER = 1, OTHER_SUBMITTER = 2, EXECUTOR = 11, OTHER_EXECUTOR = 12 };
enum { TICKET = 0x7abcdef1, CLAIM_PORT = 0xfedc };
static const uint64_t job = 0xfeedfacecafebeef;

static struct rig rig;

static int start(void **state)
{
    rig_start(&rig);
    return 0;
}

static int stop(void **state)
{
    rig_stop(&rig);
    return 0;
}

static uint64_t reg(const char *name)
{
    uint64_t value = 0;
    assert_true(engine_read(rig.engine, name, 0, &value));
    return value;
}

static const struct wire_packet *reply(size_t index, enum wire_op op, uint8_t host)
{
    assert_in_range(index + 1, 1, rig.reply_count);
    assert_int_equal(rig.replies[index].packet.op, op);
    assert_int_equal(rig.replies[index].to.ip, rig_host(host).ip);
    assert_int_equal(rig.replies[index].to.port, rig_host(host).port);
    return &rig.replies[index].packet;
}

static struct wire_packet list(uint64_t first, uint16_t count)
{
    struct wire_packet packet = {.op = WIRE_SUBMIT, .count = count, .ticket = TICKET};
    for (size_t i = 0; i < count; i++)
        packet.tasks[i] =
            (struct wire_task){.job = job, .serial = first + i, .claim_port = CLAIM_PORT};
    return packet;
}

static const struct wire_packet *submit_from(uint8_t host, uint64_t first, uint16_t count)
{
    struct wire_packet packet = list(first, count);
    rig_send(&rig, rig_host(host), &packet);
    const struct wire_packet *ack = reply(rig.reply_count - 1, WIRE_ACK, host);
    assert_int_equal(ack->ticket, TICKET);
    return ack;
}

static const struct wire_packet *submit(uint64_t first, uint16_t count)
{
    return submit_from(SUBMITTER, first, count);
}

static void send_bare(uint8_t host, enum wire_op op, uint16_t count)
{
    rig_send(&rig, rig_host(host), &(struct wire_packet){.op = op, .count = count, .ticket = host});
}

static void expect_tasks(uint64_t first, uint16_t count)
{
    send_bare(EXECUTOR, WIRE_REQUEST, count);
    assert_int_equal(rig.reply_count, count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(reply(i, WIRE_ASSIGN, EXECUTOR)->tasks[0].serial, first + i);
}

static void expect_empty(void)
{
    assert_int_equal(reg("queued"), 0);
    assert_int_equal(reg("add_ptr"), reg("retrieve_ptr"));
    send_bare(EXECUTOR, WIRE_REQUEST, 1);
    assert_int_equal(rig.reply_count, 1);
    reply(0, WIRE_PARKED, EXECUTOR);
    send_bare(EXECUTOR, WIRE_LEAVE, 0);
}

TEST(a_task_comes_out_whole_with_its_senders_address)
{
    struct wire_packet packet = list(0x1122334455667788, 1);
    packet.tasks[0].submitter = rig_host(99);
    rig_send(&rig, rig_host(SUBMITTER), &packet);
    send_bare(EXECUTOR, WIRE_REQUEST, 1);
    const struct wire_packet *assign = reply(0, WIRE_ASSIGN, EXECUTOR);
    assert_int_equal(assign->ticket, EXECUTOR);
    assert_int_equal(assign->count, 0);
    assert_int_equal(assign->tasks[0].job, job);
    assert_int_equal(assign->tasks[0].serial, 0x1122334455667788);
    assert_int_equal(assign->tasks[0].submitter.ip, rig_host(SUBMITTER).ip);
    assert_int_equal(assign->tasks[0].submitter.port, rig_host(SUBMITTER).port);
    assert_int_equal(assign->tasks[0].claim_port, CLAIM_PORT);
}

TEST(lists_of_every_length_keep_their_order)
{
    uint64_t next = 0;
    for (size_t count = 0; count <= WIRE_LIST_MAX; next += count++) {
        const struct wire_packet *ack = submit(next, (uint16_t)count);
        assert_int_equal(rig.reply_count, 1);
        assert_int_equal(ack->count, 0);
        assert_int_equal(ack->add_ptr, next + count);
        assert_int_equal(ack->retrieve_ptr, 0);
        assert_int_equal(ack->epoch, reg("epoch"));
    }
    expect_tasks(0, (uint16_t)next);
    expect_empty();
    assert_int_equal(reg("enqueued"), 528);
    assert_int_equal(reg("dispatched"), 528);
}

TEST(the_queue_holds_exactly_its_size_whatever_its_limit)
{
    uint32_t size = rig_profile->abilities.queue_size;
    rig_set(&rig, "queue_limit", UINT32_MAX);
    submit(0, 5);
    for (uint64_t next = 5; next + WIRE_LIST_MAX <= size; next += WIRE_LIST_MAX)
        assert_int_equal(submit(next, WIRE_LIST_MAX)->count, 0);
    const struct wire_packet *ack = submit(size - 27, WIRE_LIST_MAX);
    assert_int_equal(ack->count, 5);
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(ack->tasks[i].serial, size + i);
    assert_int_equal(reg("queued"), size);
    assert_int_equal(reg("rejected"), 5);
    assert_int_equal(reg("add_ptr"), size); /* round 1, index 0 */
    for (uint64_t next = 0; next < size; next += 128)
        expect_tasks(next, 128);
    expect_empty();
}

static void cross(uint32_t boundary)
{
    for (uint32_t before = 0; before <= 9; before++) {
        rig_set(&rig, "add_ptr", boundary - before);
        rig_set(&rig, "retrieve_ptr", boundary - before);
        rig_set(&rig, "queue_limit", 8);
        assert_int_equal(submit(100, 10)->count, 2);
        assert_int_equal(reg("add_ptr"), (uint32_t)(boundary - before + 8));
        expect_tasks(100, 8);
        expect_empty();
    }
}

TEST(the_index_wraps_into_the_next_round)
{
    cross(7 << 17);
}

TEST(the_pointers_wrap)
{
    cross(0);
    cross(UINT32_C(1) << 31);
}

TEST(waiting_executors_take_turns)
{
    rig_set(&rig, "waiter_add_ptr", UINT32_MAX);
    rig_set(&rig, "waiter_retrieve_ptr", UINT32_MAX);
    send_bare(EXECUTOR, WIRE_REQUEST, 3);
    send_bare(OTHER_EXECUTOR, WIRE_REQUEST, 1);
    assert_int_equal(reg("waiting_slots"), 4);
    submit(0, 5);
    assert_int_equal(rig.reply_count, 5);
    const uint8_t hosts[] = {EXECUTOR, OTHER_EXECUTOR, EXECUTOR, EXECUTOR};
    const uint16_t still_wanted[] = {2, 0, 1, 0};
    for (size_t i = 0; i < 4; i++) {
        const struct wire_packet *assign = reply(i, WIRE_ASSIGN, hosts[i]);
        assert_int_equal(assign->tasks[0].serial, i);
        assert_int_equal(assign->ticket, hosts[i]);
        assert_int_equal(assign->count, still_wanted[i]);
    }
    assert_int_equal(reg("waiting_slots"), 0);
    assert_int_equal(reg("queued"), 1);
}

TEST(the_rest_of_a_request_is_parked)
{
    submit(0, 2);
    send_bare(EXECUTOR, WIRE_REQUEST, 5);
    assert_int_equal(rig.reply_count, 3);
    assert_int_equal(reply(2, WIRE_PARKED, EXECUTOR)->count, 3);
}

TEST(a_completion_is_forwarded_and_may_carry_a_request)
{
    submit(7, 1);
    struct wire_packet done = {
        .op = WIRE_COMPLETE,
        .status = WIRE_NO_SLOT,
        .tasks = {{.job = job, .serial = 6, .submitter = rig_host(OTHER_SUBMITTER)}}};
    rig_send(&rig, rig_host(EXECUTOR), &done);
    assert_int_equal(rig.reply_count, 1);
    assert_int_equal(reply(0, WIRE_COMPLETED, OTHER_SUBMITTER)->status, WIRE_NO_SLOT);

    done.count = 1;
    rig_send(&rig, rig_host(EXECUTOR), &done);
    assert_int_equal(reply(0, WIRE_COMPLETED, OTHER_SUBMITTER)->tasks[0].serial, 6);
    assert_int_equal(reply(1, WIRE_ASSIGN, EXECUTOR)->tasks[0].serial, 7);

    done.tasks[0].submitter.port = 0;
    rig_send(&rig, rig_host(EXECUTOR), &done);
    assert_int_equal(rig.reply_count, 1);
    reply(0, WIRE_PARKED, EXECUTOR);
    assert_int_equal(reg("completed"), 3);
}

TEST(leaving_withdraws_only_the_senders_requests)
{
    for (int i = 0; i < 3; i++) {
        send_bare(EXECUTOR, WIRE_REQUEST, 1);
        send_bare(OTHER_EXECUTOR, WIRE_REQUEST, 2);
    }
    send_bare(EXECUTOR, WIRE_LEAVE, 0);
    assert_int_equal(rig.reply_count, 0);
    assert_int_equal(reg("waiting_slots"), 6);
    submit(0, 6);
    for (size_t i = 0; i < 6; i++)
        reply(i, WIRE_ASSIGN, OTHER_EXECUTOR);
}

TEST(a_full_store_of_requests_refuses_more_and_is_swept_whole)
{
    uint32_t size = rig_profile->abilities.waiters_size;
    for (size_t i = 0; i <= size; i++)
        send_bare(EXECUTOR, WIRE_REQUEST, 1);
    assert_int_equal(rig.reply_count, 0);
    assert_int_equal(reg("unparked"), 1);
    send_bare(OTHER_EXECUTOR, WIRE_LEAVE, 0);
    assert_int_equal(reg("waiters"), size);
    send_bare(SUBMITTER, WIRE_SWEEP, 0);
    assert_int_equal(rig.reply_count, size);
    assert_int_equal(reply(size - 1, WIRE_EXPIRED, EXECUTOR)->ticket, EXECUTOR);
    assert_int_equal(reg("waiting_slots"), 0);
}

/* The tests named fault_1 to fault_5 cover five ways in which a queue goes wrong if it lets its
 * pointers overshoot and repairs them later. */

TEST(fault_1_every_task_that_overflows_is_reported)
{
    rig_set(&rig, "queue_limit", 3);
    assert_int_equal(submit(0, 4)->count, 1);
    for (uint64_t first = 10; first < 100; first += 10) {
        const struct wire_packet *ack = submit_from(OTHER_SUBMITTER, first, 10);
        assert_int_equal(ack->count, 10);
        for (size_t i = 0; i < 10; i++)
            assert_int_equal(ack->tasks[i].serial, first + i);
    }
    assert_int_equal(reg("enqueued"), 3);
    assert_int_equal(reg("rejected"), 91);
    expect_tasks(0, 3);
}

TEST(fault_2_tasks_accepted_just_after_an_overflow_are_kept)
{
    rig_set(&rig, "queue_limit", 2);
    submit(0, 2);
    for (uint64_t next = 2; next < 50; next++) {
        assert_int_equal(submit_from(OTHER_SUBMITTER, 1000, 3)->add_ptr, next);
        expect_tasks(next - 2, 1);
        assert_int_equal(submit(next, 2)->count, 1);
    }
    expect_tasks(48, 2);
    expect_empty();
}

TEST(fault_3_requests_to_an_empty_queue_leave_its_pointers_alone)
{
    rig_set(&rig, "add_ptr", INT32_MAX);
    rig_set(&rig, "retrieve_ptr", INT32_MAX);
    for (int i = 0; i < 10000; i++)
        expect_empty();
    assert_int_equal(reg("retrieve_ptr"), INT32_MAX);
    assert_int_equal(submit(0, 1)->count, 0);
    expect_tasks(0, 1);
}

TEST(fault_4_a_lost_assignment_shows_and_can_be_made_again)
{
    uint32_t position = submit(5, 1)->add_ptr;
    assert_int_not_equal(submit(0, 0)->retrieve_ptr, position);
    expect_tasks(5, 1); /* which never arrives */
    assert_int_equal(submit(0, 0)->retrieve_ptr, position);
    submit(5, 1);
    expect_tasks(5, 1);
}

static void expect_dropped(struct span frame, const char *counter)
{
    static const char *const kept[] = {"queued", "add_ptr", "retrieve_ptr", "waiters", "completed"};
    uint64_t before[ARRAY_LENGTH(kept)];
    for (size_t i = 0; i < ARRAY_LENGTH(kept); i++)
        before[i] = reg(kept[i]);
    uint64_t dropped = reg(counter);
    rig_send_frame(&rig, frame);
    assert_int_equal(rig.reply_count, 0);
    assert_int_equal(reg(counter), dropped + 1);
    for (size_t i = 0; i < ARRAY_LENGTH(kept); i++)
        assert_int_equal(reg(kept[i]), before[i]);
}

static void expect_payload_dropped(const char *payload, size_t size, const char *counter)
{
    char room[FRAME_SIZE_MAX];
    expect_dropped(frame_wrap(rig_host(66), rig_host(0), (struct span){payload, size}, room),
                   counter);
}

TEST(fault_4_only_the_public_opcodes_are_accepted)
{
    submit(0, 3);
    for (unsigned op = 0; op <= UINT8_MAX; op++) {
        char room[FRAME_SIZE_MAX];
        struct wire_packet packet = {.op = (enum wire_op)op, .count = 1};
        if (op < WIRE_SUBMIT || op > WIRE_SWEEP)
            expect_dropped(rig_frame(rig_host(66), &packet, room), "malformed");
    }
    expect_tasks(0, 3);
}

TEST(fault_5_an_idle_executor_is_sent_its_task_unasked)
{
    send_bare(EXECUTOR, WIRE_REQUEST, 1);
    reply(0, WIRE_PARKED, EXECUTOR);
    submit(9, 1);
    assert_int_equal(reply(0, WIRE_ASSIGN, EXECUTOR)->tasks[0].serial, 9);
}

static const struct wire_packet valid_packets[] = {
    {.op = WIRE_SUBMIT, .count = 2},
    {.op = WIRE_REQUEST, .count = 1},
    {.op = WIRE_COMPLETE, .count = 1},
    {.op = WIRE_LEAVE},
    {.op = WIRE_SWEEP},
};

TEST(a_packet_of_any_other_length_is_dropped)
{
    submit(0, 3);
    for (size_t i = 0; i < ARRAY_LENGTH(valid_packets); i++) {
        char payload[UDP_PAYLOAD_MAX] = {0};
        size_t right = wire_encode(&valid_packets[i], RIG_TOKEN, payload).size;
        for (size_t size = 0; size <= UDP_PAYLOAD_MAX; size++)
            if (size != right)
                expect_payload_dropped(payload, size, "malformed");
    }
    expect_tasks(0, 3);
}

TEST(a_count_that_overflows_the_length_is_dropped)
{
    char payload[UDP_PAYLOAD_MAX] = {0};
    wire_encode(&(struct wire_packet){.op = WIRE_SUBMIT}, RIG_TOKEN, payload);
    const uint16_t counts[] = {33, 2048, 2049, 32768};
    for (size_t i = 0; i < ARRAY_LENGTH(counts); i++) {
        bytes_put(payload + 6, 2, counts[i]);
        expect_payload_dropped(payload, WIRE_HEADER_SIZE + (uint16_t)(counts[i] * WIRE_TASK_SIZE),
                               "malformed");
    }
}

TEST(a_priority_beyond_the_protocols_is_dropped)
{
    const uint32_t priorities[] = {WIRE_PRIORITIES, 255, 256, UINT32_C(1) << 31};
    for (size_t i = 0; i < ARRAY_LENGTH(priorities); i++) {
        char room[FRAME_SIZE_MAX];
        struct wire_packet packet = list(0, 1);
        packet.priority = priorities[i];
        expect_dropped(rig_frame(rig_host(66), &packet, room), "malformed");
    }
}

TEST(a_packet_without_the_token_gets_no_answer)
{
    send_bare(EXECUTOR, WIRE_REQUEST, 1);
    for (size_t i = 0; i < ARRAY_LENGTH(valid_packets); i++) {
        for (int bit = 0; bit < 64; bit++) {
            char payload[WIRE_SIZE_MAX];
            size_t size =
                wire_encode(&valid_packets[i], RIG_TOKEN ^ UINT64_C(1) << bit, payload).size;
            expect_payload_dropped(payload, size, "unauthorized");
        }
    }
}

TEST(other_versions_kinds_and_protocols_are_dropped)
{
    const size_t offsets[] = {12, 14, 23,
                              42, 44, 46}; /* ethertype, IHL, UDP, magic, version, kind */
    for (size_t i = 0; i < ARRAY_LENGTH(offsets); i++) {
        char room[FRAME_SIZE_MAX];
        struct span frame = rig_frame(rig_host(66), &valid_packets[0], room);
        room[offsets[i]]++;
        expect_dropped(frame, "malformed");
    }
}

TEST(random_packets_are_dropped)
{
    submit(0, 3);
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        char payload[200];
        size_t size = test_random(&seed, sizeof payload);
        for (size_t at = 0; at < size; at++)
            payload[at] = (char)test_random(&seed, 256);
        expect_payload_dropped(payload, size, "malformed");
    }
    expect_tasks(0, 3);
}

static void ask_ahead(uint8_t host, enum wire_op op, uint16_t count, uint16_t ahead)
{
    rig_send(&rig, rig_host(host),
             &(struct wire_packet){.op = op, .count = count, .ahead = ahead, .ticket = host});
}

TEST(a_request_ahead_gets_a_backlog_and_is_never_parked)
{
    const enum wire_op ops[] = {WIRE_REQUEST, WIRE_COMPLETE};
    const uint16_t aheads[] = {5, 6, UINT16_MAX}; /* more than the count means all of it */
    for (size_t i = 0; i < ARRAY_LENGTH(ops) * ARRAY_LENGTH(aheads); i++) {
        submit(0, 2);
        ask_ahead(EXECUTOR, ops[i % 2], 5, aheads[i / 2]);
        assert_int_equal(rig.reply_count, 3);
        assert_int_equal(reply(1, WIRE_ASSIGN, EXECUTOR)->count, 3);
        assert_int_equal(reply(2, WIRE_PARKED, EXECUTOR)->count, 0);
        assert_int_equal(reg("waiters") + reg("waiting_slots") + reg("unparked"), 0);
    }
}

TEST(only_the_free_slots_of_a_request_are_parked)
{
    for (uint16_t backlog = 0; backlog < 7; backlog++) {
        uint16_t free = backlog < 3 ? (uint16_t)(3 - backlog) : 0;
        submit(0, backlog);
        ask_ahead(EXECUTOR, WIRE_REQUEST, 7, 4);
        assert_int_equal(reply(backlog, WIRE_PARKED, EXECUTOR)->count, free);
        assert_int_equal(reg("waiting_slots"), free);
        submit(0, (uint16_t)(free + 1));
        assert_int_equal(rig.reply_count, free + 1);
        expect_tasks(free, 1);
        expect_empty();
    }
}

TEST(a_new_task_goes_to_a_free_slot_and_not_to_who_asked_ahead_before)
{
    ask_ahead(EXECUTOR, WIRE_REQUEST, 4, 4);
    send_bare(OTHER_EXECUTOR, WIRE_REQUEST, 2);
    ask_ahead(EXECUTOR, WIRE_REQUEST, 4, 4);
    submit(0, 3);
    assert_int_equal(rig.reply_count, 3);
    reply(0, WIRE_ASSIGN, OTHER_EXECUTOR);
    reply(1, WIRE_ASSIGN, OTHER_EXECUTOR);
}

/* Lists the tasks from `last` downwards, as a submitter does. */
static const struct wire_packet *give_back(uint64_t last, uint16_t count)
{
    struct wire_packet packet = list(0, count);
    packet.status = (enum wire_status)WIRE_AT_HEAD;
    for (size_t i = 0; i < count; i++)
        packet.tasks[i].serial = last - i;
    rig_send(&rig, rig_host(SUBMITTER), &packet);
    return reply(rig.reply_count - 1, WIRE_ACK, SUBMITTER);
}

TEST(tasks_that_are_given_back_go_first_wherever_the_pointers_wrap)
{
    const uint32_t boundaries[] = {0, 7 << 17, UINT32_C(1) << 31};
    for (uint32_t i = 0; i < 7 * ARRAY_LENGTH(boundaries); i++) {
        uint32_t head = boundaries[i / 7] + i % 7;
        rig_set(&rig, "add_ptr", head);
        rig_set(&rig, "retrieve_ptr", head);
        submit(6, 2);
        give_back(5, 3);
        const struct wire_packet *ack = give_back(2, 2);
        assert_int_equal(ack->count, 0);
        assert_int_equal(ack->add_ptr, (uint32_t)(head + 2));
        assert_int_equal(ack->retrieve_ptr, (uint32_t)(head - 5));
        submit(8, 1);
        expect_tasks(1, 8);
        expect_empty();
    }
}

TEST(a_full_queue_refuses_tasks_for_its_head_too)
{
    uint32_t size = rig_profile->abilities.queue_size;
    for (uint64_t next = 0; next < size; next += WIRE_LIST_MAX)
        submit(100 + next, WIRE_LIST_MAX);
    expect_tasks(100, 2);
    const struct wire_packet *ack = give_back(101, 5);
    assert_int_equal(ack->count, 3);
    assert_int_equal(ack->tasks[0].serial, 99);
    assert_int_equal(ack->add_ptr - ack->retrieve_ptr, size);
    for (uint64_t next = 0; next < size; next += 128)
        expect_tasks(100 + next, 128);
    expect_empty();
}

TEST(a_task_that_is_given_back_wakes_a_parked_request)
{
    send_bare(OTHER_EXECUTOR, WIRE_REQUEST, 1);
    const struct wire_packet *ack = give_back(4, 1);
    assert_int_equal(reply(0, WIRE_ASSIGN, OTHER_EXECUTOR)->tasks[0].serial, 4);
    assert_int_equal(ack->retrieve_ptr, ack->add_ptr);
    assert_int_equal(ack->oldest, ack->add_ptr);
}

TEST(the_switch_says_what_it_can_do)
{
    struct wire_abilities said = control_plane_abilities(rig.engine);
    assert_memory_equal(&said, &rig_profile->abilities, sizeof said);
    assert_int_equal(submit(0, 1)->status, said.lacks);
    send_bare(EXECUTOR, WIRE_REQUEST, 2);
    assert_int_equal(reply(0, WIRE_ASSIGN, EXECUTOR)->status, said.lacks);
    assert_int_equal(reply(1, WIRE_PARKED, EXECUTOR)->status, said.lacks);
}

/* Submits three tasks, and checks that all from number `first` on come back unchanged if the
 * profile lacks one of these features. The others must come out whole. */
static void expect_held_only_with(struct wire_packet *packet, unsigned features, uint16_t first)
{
    uint16_t held = rig_has(features) ? 3 : rig_has(WIRE_LACKS_TAGS) ? first : 0;
    uint64_t rejected = reg("rejected");
    rig_send(&rig, rig_host(SUBMITTER), packet);
    const struct wire_packet *ack = reply(0, WIRE_ACK, SUBMITTER);
    assert_int_equal(ack->count, 3 - held);
    assert_int_equal(reg("rejected") - rejected, 3 - held);
    assert_int_equal(ack->status, rig_profile->abilities.lacks);
    for (size_t i = held; i < 3; i++) {
        assert_int_equal(ack->tasks[i - held].serial, i);
        if (packet->full)
            assert_memory_equal(&ack->details[i - held], &packet->details[i], sizeof *ack->details);
    }
    for (size_t i = 0; i < held; i++) {
        rig_send(&rig, rig_host(EXECUTOR),
                 &(struct wire_packet){.op = WIRE_REQUEST,
                                       .count = 1,
                                       .place.tags = UINT64_MAX,
                                       .has_room = true,
                                       .room = {.sizes = 9}});
        const struct wire_packet *assign = reply(0, WIRE_ASSIGN, EXECUTOR);
        assert_true(assign->tasks[0].serial == i && assign->full == packet->full);
        if (packet->full)
            assert_memory_equal(assign->details, &packet->details[i], sizeof *assign->details);
    }
    expect_empty();
}

TEST(no_task_is_queued_that_the_profile_cannot_hold)
{
    struct wire_packet packet = list(0, 3);
    for (packet.priority = 1; packet.priority < WIRE_PRIORITIES; packet.priority++)
        expect_held_only_with(&packet, WIRE_LACKS_PRIORITIES, 0);
    packet.priority = 0;
    packet.full = true;
    for (size_t i = 0; i < 3; i++)
        packet.details[i].tags = UINT64_C(0x8000000100000002) + i;
    expect_held_only_with(&packet, WIRE_LACKS_TAGS, 0);
    packet.details[2].call[15] = 1; /* a cpu */
    expect_held_only_with(&packet, WIRE_LACKS_NEEDS, 2);
    packet.details[1].call[7] = 1; /* a function */
    expect_held_only_with(&packet, WIRE_LACKS_CALLS, 1);
}

TEST(a_request_for_sized_tasks_gets_no_other)
{
    submit(0, 1);
    for (enum wire_scope scope = WIRE_SCOPE_SIZED; scope < WIRE_SCOPES; scope++)
        rig_send(&rig, rig_host(OTHER_EXECUTOR),
                 &(struct wire_packet){
                     .op = WIRE_REQUEST, .count = 1, .has_room = true, .scope = scope});
    submit(1, 1);
    expect_tasks(0, 2);
}

/* The architecture counts a packet's passes in 8 bits. */
TEST(a_packet_may_take_any_number_of_passes)
{
    for (uint64_t next = 0; next < 600; next += 30)
        submit(next, 30);
    expect_tasks(0, 600);
    expect_empty();
}

#define ON_RIG(name)                                                                               \
    {                                                                                              \
        cmocka_unit_test_setup_teardown(name, start, stop), 0                                      \
    }

RUN_TESTS_ON_PROFILES(ON_RIG(the_switch_says_what_it_can_do),
                      ON_RIG(no_task_is_queued_that_the_profile_cannot_hold),
                      ON_RIG(a_request_for_sized_tasks_gets_no_other),
                      ON_RIG(a_packet_may_take_any_number_of_passes),
                      ON_RIG(a_request_ahead_gets_a_backlog_and_is_never_parked),
                      ON_RIG(only_the_free_slots_of_a_request_are_parked),
                      ON_RIG(a_new_task_goes_to_a_free_slot_and_not_to_who_asked_ahead_before),
                      ON_RIG(tasks_that_are_given_back_go_first_wherever_the_pointers_wrap),
                      ON_RIG(a_full_queue_refuses_tasks_for_its_head_too),
                      ON_RIG(a_task_that_is_given_back_wakes_a_parked_request),
                      ON_RIG(a_task_comes_out_whole_with_its_senders_address),
                      ON_RIG(lists_of_every_length_keep_their_order),
                      ON_RIG(the_queue_holds_exactly_its_size_whatever_its_limit),
                      ON_RIG(the_index_wraps_into_the_next_round), ON_RIG(the_pointers_wrap),
                      ON_RIG(waiting_executors_take_turns), ON_RIG(the_rest_of_a_request_is_parked),
                      ON_RIG(a_completion_is_forwarded_and_may_carry_a_request),
                      ON_RIG(leaving_withdraws_only_the_senders_requests),
                      ON_RIG(a_full_store_of_requests_refuses_more_and_is_swept_whole),
                      ON_RIG(fault_1_every_task_that_overflows_is_reported),
                      ON_RIG(fault_2_tasks_accepted_just_after_an_overflow_are_kept),
                      ON_RIG(fault_3_requests_to_an_empty_queue_leave_its_pointers_alone),
                      ON_RIG(fault_4_a_lost_assignment_shows_and_can_be_made_again),
                      ON_RIG(fault_4_only_the_public_opcodes_are_accepted),
                      ON_RIG(fault_5_an_idle_executor_is_sent_its_task_unasked),
                      ON_RIG(a_packet_of_any_other_length_is_dropped),
                      ON_RIG(a_count_that_overflows_the_length_is_dropped),
                      ON_RIG(a_packet_without_the_token_gets_no_answer),
                      ON_RIG(other_versions_kinds_and_protocols_are_dropped),
                      ON_RIG(a_priority_beyond_the_protocols_is_dropped),
                      ON_RIG(random_packets_are_dropped))
