/* Tests priorities, locality, tags and lists of calls by sending packets to each profile of the
 * P4 program that has them. */

#include "support/rig.h"
#include "support/test.h"

#include "falcon/proto/placement.h"

enum { SUBMITTER = 1, GPU = 1 << 5, SSD = 1 << 9 };

static struct rig rig;

static int start(void **state)
{
    rig_start(&rig);
    control_plane_apply(rig.engine, &(struct control_plane_settings){100, true, 3, 9});
    return 0;
}

static int stop(void **state)
{
    rig_stop(&rig);
    return 0;
}

static uint64_t reg(const char *name)
{
    return control_plane_read(rig.engine, name);
}

static const struct wire_packet *send_list(uint64_t serial, struct placement placement, int status)
{
    struct wire_packet list = {.op = WIRE_SUBMIT,
                               .status = (enum wire_status)status,
                               .count = serial != 0,
                               .tasks = {{.serial = serial}},
                               .priority = placement.priority,
                               .full = placement.tags,
                               .details = {{.tags = placement.tags}}};
    memcpy(list.tasks[0].nodes, placement.nodes, sizeof placement.nodes);
    memset(list.details[0].call, rig_has(WIRE_LACKS_CALLS) ? (int)serial : 0, WIRE_CALL_SIZE);
    rig_send(&rig, rig_host(SUBMITTER), &list);
    return &rig.replies[rig.reply_count - 1].packet;
}

static const struct wire_packet *submit(uint64_t serial, struct placement placement)
{
    return send_list(serial, placement, 0);
}

static struct placement on(uint16_t node)
{
    return (struct placement){.nodes = {node, node, node}};
}

/* Sends a request from node `n`, which is host `n` in rack n / 10. Returns the serials of the
 * assigned tasks as the digits of one decimal number. */
static uint64_t ask_ahead(uint8_t node, uint64_t tags, uint16_t wanted, uint16_t ahead)
{
    rig_send(
        &rig, rig_host(node),
        &(struct wire_packet){
            .op = WIRE_REQUEST, .count = wanted, .ahead = ahead, .place = {node, node / 10, tags}});
    uint64_t serials = 0;
    for (size_t i = 0; i < rig.reply_count; i++) {
        const struct wire_packet *reply = &rig.replies[i].packet;
        if (reply->op == WIRE_ASSIGN)
            serials = serials * 10 + reply->tasks[0].serial;
        if (reply->op == WIRE_ASSIGN && reply->full)
            assert_int_equal(reply->details[0].call[WIRE_CALL_SIZE - 1],
                             rig_has(WIRE_LACKS_CALLS) ? reply->tasks[0].serial : 0);
    }
    return serials;
}

static uint64_t ask(uint8_t node, uint64_t tags, uint16_t wanted)
{
    return ask_ahead(node, tags, wanted, 0);
}

static void send_bare(uint8_t host, enum wire_op op)
{
    rig_send(&rig, rig_host(host), &(struct wire_packet){.op = op});
}

static uint64_t ask_and_leave(uint8_t node, uint64_t tags, uint16_t wanted)
{
    uint64_t serials = ask(node, tags, wanted);
    send_bare(node, WIRE_LEAVE);
    return serials;
}

TEST(priorities_go_from_3_to_0_and_each_in_order)
{
    const uint8_t priorities[] = {0, 2, 3, 1, 0, 3, 2, 1};
    for (size_t i = 0; i < ARRAY_LENGTH(priorities); i++)
        submit(i + 1, (struct placement){.priority = priorities[i], .tags = i % 2 ? GPU : 0});
    assert_int_equal(ask(11, GPU, 9), 36274815);
    assert_int_equal(submit(0, (struct placement){.priority = 2})->retrieve_ptr, 2);
}

TEST(a_full_queue_turns_away_no_other_priority)
{
    rig_set(&rig, "queue_limit", 1);
    assert_int_equal(submit(1, (struct placement){0})->count, 0);
    const struct wire_packet *ack = submit(2, (struct placement){.tags = GPU});
    assert_true(ack->count == 1 && ack->full && ack->details[0].tags == GPU);
    assert_int_equal(submit(3, (struct placement){.priority = 1})->count, 0);
}

TEST(tasks_that_are_passed_over_keep_their_order)
{
    const uint16_t nodes[] = {21, 21, 11, 21, 11, 21};
    for (size_t i = 0; i < ARRAY_LENGTH(nodes); i++)
        submit(i + 1, on(nodes[i]));
    assert_int_equal(ask_and_leave(11, 0, 3), 35);
    assert_int_equal(ask_and_leave(21, 0, 9), 1246);
    assert_int_equal(reg("placed_node"), 6);
}

TEST(a_task_opens_to_its_rack_at_node_limit_and_to_all_at_rack_limit)
{
    ask_and_leave(11, 0, 1); /* so that the switch learns the node's rack */
    submit(1, on(11));
    for (int skips = 0; skips < 3; skips++)
        assert_int_equal(ask_and_leave(12, 0, 1), 0);
    assert_int_equal(ask_and_leave(12, 0, 1), 1);
    submit(2, on(11));
    for (int skips = 0; skips < 9; skips++)
        assert_int_equal(ask_and_leave(21, 0, 1), 0);
    assert_int_equal(ask_and_leave(21, 0, 1), 2);
    assert_true(reg("placed_node") == 0 && reg("placed_rack") == 1 && reg("placed_remote") == 1);
    assert_int_equal(reg("skipped"), 12);
}

TEST(a_request_for_many_slots_skips_a_task_once)
{
    for (uint64_t serial = 1; serial <= 6; serial++)
        submit(serial, on(serial == 1 || serial == 4 ? 21 : 11));
    assert_int_equal(ask_and_leave(11, 0, 16), 2356);
    assert_int_equal(reg("skipped"), 2);
}

TEST(any_of_three_nodes_and_their_racks_will_do)
{
    rig_set(&rig, "node_limit", 0);
    for (uint8_t node = 11; node < 40; node += 10) {
        ask_and_leave(node, 0, 1);
        submit(1, (struct placement){.nodes = {11, 21, 31}});
        submit(2, (struct placement){.nodes = {11, 21, 31}});
        assert_int_equal(ask_and_leave(41, 0, 1) + ask_and_leave(1, 0, 1), 0); /* 1 has no rack */
        assert_int_equal(ask_and_leave(node, 0, 1), 1);
        assert_int_equal(ask_and_leave(node + 1, 0, 1), 2);
    }
    assert_true(reg("placed_node") == 3 && reg("placed_rack") == 3);
}

TEST(a_new_task_finds_the_parked_executor_that_suits_it)
{
    ask(21, 0, 1);
    ask(22, GPU, 1);
    ask(11, GPU | SSD, 1);
    submit(1, (struct placement){.tags = GPU, .nodes = {11, 11, 11}});
    assert_int_equal(rig.reply_count, 2);
    assert_int_equal(rig.replies[0].to.port, rig_host(11).port);
    assert_int_equal(reg("waiting_slots"), 2);
}

static void count_assignment(void *count, struct span frame)
{
    *(int *)count += rig_read_reply(frame).packet.op == WIRE_ASSIGN;
}

TEST(offers_place_a_skipped_task_and_then_stop)
{
    ask(21, 0, 2);
    submit(1, on(11));
    if (rig_has(WIRE_LACKS_TAGS))
        submit(2, (struct placement){.tags = GPU});
    int assigned = 0;
    int offers = 0;
    for (uint64_t before = 0; control_plane_wants_offer(rig.engine, before); offers++) {
        before = reg("skipped");
        assert_true(control_plane_offer(rig.engine, RIG_ADDRESS,
                                        (struct frame_sink){count_assignment, &assigned}));
    }
    assert_int_equal(assigned, 1);
    assert_int_equal(offers, 9);
}

TEST(a_task_that_nobody_takes_is_returned_at_the_next_sweep)
{
    uint32_t position = submit(1, (struct placement){.tags = GPU | SSD, .priority = 3})->add_ptr;
    send_bare(SUBMITTER, WIRE_SWEEP);
    assert_int_equal(rig.reply_count, 0); /* it has not been passed over yet */
    submit(2, (struct placement){.priority = 3});
    submit(3, (struct placement){.tags = GPU});
    assert_int_equal(ask_and_leave(11, GPU, 5), 23);
    const struct wire_packet *ack = submit(0, (struct placement){.priority = 3});
    assert_true(ack->oldest < position && ack->retrieve_ptr > position);
    send_bare(SUBMITTER, WIRE_SWEEP);
    assert_int_equal(rig.reply_count, 1);
    assert_int_equal(rig.replies[0].to.port, rig_host(SUBMITTER).port);
    assert_true(rig.replies[0].packet.status == WIRE_UNSUITED &&
                rig.replies[0].packet.tasks[0].serial == 1);
    assert_true(submit(0, (struct placement){.priority = 3})->oldest >= position);
}

TEST(results_are_forwarded_unchanged_after_their_request_is_served)
{
    for (size_t size = 0; size <= WIRE_RESULTS_MAX; size += 50) {
        submit(1, (struct placement){0});
        struct wire_packet done = {.op = WIRE_COMPLETE,
                                   .count = size % 100 == 0,
                                   .tasks = {{.serial = 2, .submitter = rig_host(7)}},
                                   .full = true,
                                   .results_size = size};
        for (size_t i = 0; i < size; i++)
            done.results[i] = (char)(i * 7);
        rig_send(&rig, rig_host(11), &done);
        assert_int_equal(rig.reply_count, 1 + done.count);
        const struct rig_reply *last = &rig.replies[done.count];
        assert_true(last->packet.op == WIRE_COMPLETED && last->to.port == rig_host(7).port);
        assert_span_equal((struct span){last->packet.results, last->packet.results_size},
                          (struct span){done.results, size});
    }
    assert_int_equal(reg("completed"), 2 * 29);
}

TEST(tags_are_met_by_name_and_seldom_by_chance)
{
    assert_true(placement_is_met(BYTES("b\0a\0"), BYTES("a\0c\0b\0")));
    assert_false(placement_is_met(BYTES("a\0gp\0"), BYTES("a\0gpu\0")));
    uint64_t provided = placement_tags(BYTES("gpu\0ssd\0arm\0big\0eu\0"));
    int mistaken = 0;
    for (int i = 0; i < 10000; i++) {
        char *name = mem_printf("tag%d", i);
        uint64_t tags = placement_tags((struct span){name, strlen(name) + 1});
        assert_true(tags && !(tags & PLACEMENT_FUNCTIONS));
        mistaken += !(tags & ~provided);
        free(name);
    }
    assert_in_range(mistaken, 0, 100);
}

TEST(a_task_that_many_requests_have_passed_is_returned_at_once)
{
    submit(1, (struct placement){.tags = GPU});
    for (int request = 1; request <= 32; request++) {
        submit(2, (struct placement){0});
        assert_int_equal(ask(2, 0, 1), 2);
        assert_int_equal(reg("returned"), request == 32);
    }
    assert_true(rig.replies[0].packet.op == WIRE_COMPLETED &&
                rig.replies[0].packet.status == WIRE_UNSUITED);
    assert_int_equal(reg("queued"), 0);
}

/* Submits a list of two calls, and returns how many were queued. Sets `*last` to the sequence
 * number in the ACK. */
static int submit_calls(uint64_t job, uint32_t epoch, uint32_t sequence, uint32_t *last)
{
    rig_send(&rig, rig_host(SUBMITTER),
             &(struct wire_packet){.op = WIRE_SUBMIT,
                                   .status = (enum wire_status)WIRE_HAS_CALLS,
                                   .count = 2,
                                   .full = true,
                                   .epoch = epoch,
                                   .sequence = sequence,
                                   .tasks = {{.job = job}, {.job = job}}});
    *last = rig.replies[0].packet.sequence;
    return 2 - rig.replies[0].packet.count;
}

TEST(a_list_of_calls_is_queued_once_and_only_by_the_switch_that_it_is_for)
{
    uint32_t last = 0;
    rig_set(&rig, "epoch", 7);
    assert_int_equal(submit_calls(1, 7, 5, &last), 2);
    assert_int_equal(submit_calls(1, 7, 5, &last), 0);
    assert_int_equal(submit_calls(1, 7, 4, &last), 0);
    assert_int_equal(submit_calls(1, 8, 6, &last), 0);
    assert_int_equal(last, 5);
    assert_int_equal(submit_calls(2, 7, 1, &last), 2);
    const uint32_t round_the_wrap[] = {0x70000000, 0xe0000000, 3};
    for (size_t i = 0; i < ARRAY_LENGTH(round_the_wrap); i++)
        assert_true(submit_calls(1, 7, round_the_wrap[i], &last) == 2 && last == round_the_wrap[i]);
    assert_true(reg("queued") == 10 && reg("repeated") == 6 && reg("rejected") == 0);
}

TEST(a_request_ahead_keeps_to_priorities_tags_and_locality)
{
    submit(1, (struct placement){0});
    submit(2, on(21));
    submit(3, (struct placement){.tags = SSD, .priority = 3});
    submit(4, on(11));
    submit(5, (struct placement){.tags = GPU, .priority = 2});
    assert_int_equal(ask_ahead(11, GPU, 9, 9), 514);
    assert_int_equal(reg("skipped"), 1);
    assert_int_equal(reg("waiters"), 0);
    assert_int_equal(ask_ahead(21, SSD, 9, 9), 32);
}

TEST(a_task_that_is_given_back_leads_only_its_own_priority_and_keeps_its_placement)
{
    submit(1, (struct placement){0});
    submit(2, (struct placement){.priority = 1});
    submit(3, (struct placement){.priority = 2});
    send_list(4, (struct placement){.priority = 1}, WIRE_AT_HEAD);
    send_list(5, on(21), WIRE_AT_HEAD);
    send_list(6, (struct placement){.tags = GPU}, WIRE_AT_HEAD);
    assert_int_equal(ask_and_leave(11, 0, 9), 3421);
    assert_int_equal(ask_and_leave(21, GPU, 9), 65);
}

TEST(a_task_that_is_given_back_hides_no_task_that_was_passed_over)
{
    uint32_t position = submit(1, (struct placement){.tags = GPU})->add_ptr;
    for (uint64_t serial = 2; serial <= 6; serial++)
        submit(serial, (struct placement){0});
    assert_int_equal(ask_and_leave(11, 0, 5), 23456);
    assert_true((int32_t)(position - send_list(6, (struct placement){0}, WIRE_AT_HEAD)->oldest) >
                0);
    assert_int_equal(ask_and_leave(21, GPU, 2), 61);
    assert_true((int32_t)(position - submit(0, (struct placement){0})->oldest) <= 0);
}

#define ON_RIG(name, features)                                                                     \
    {                                                                                              \
        cmocka_unit_test_setup_teardown(name, start, stop), features                               \
    }

RUN_TESTS_ON_PROFILES(
    ON_RIG(a_request_ahead_keeps_to_priorities_tags_and_locality,
           WIRE_LACKS_PRIORITIES | WIRE_LACKS_TAGS),
    ON_RIG(a_task_that_is_given_back_leads_only_its_own_priority_and_keeps_its_placement,
           WIRE_LACKS_PRIORITIES | WIRE_LACKS_TAGS),
    ON_RIG(a_task_that_is_given_back_hides_no_task_that_was_passed_over, WIRE_LACKS_TAGS),
    ON_RIG(priorities_go_from_3_to_0_and_each_in_order, WIRE_LACKS_PRIORITIES | WIRE_LACKS_TAGS),
    ON_RIG(a_full_queue_turns_away_no_other_priority, WIRE_LACKS_PRIORITIES | WIRE_LACKS_TAGS),
    ON_RIG(tasks_that_are_passed_over_keep_their_order, 0),
    ON_RIG(a_task_opens_to_its_rack_at_node_limit_and_to_all_at_rack_limit, 0),
    ON_RIG(a_request_for_many_slots_skips_a_task_once, 0),
    ON_RIG(any_of_three_nodes_and_their_racks_will_do, 0),
    ON_RIG(a_new_task_finds_the_parked_executor_that_suits_it, WIRE_LACKS_TAGS),
    ON_RIG(offers_place_a_skipped_task_and_then_stop, 0),
    ON_RIG(a_task_that_nobody_takes_is_returned_at_the_next_sweep,
           WIRE_LACKS_PRIORITIES | WIRE_LACKS_TAGS),
    ON_RIG(a_task_that_many_requests_have_passed_is_returned_at_once, WIRE_LACKS_TAGS),
    ON_RIG(a_list_of_calls_is_queued_once_and_only_by_the_switch_that_it_is_for, WIRE_LACKS_CALLS),
    ON_RIG(results_are_forwarded_unchanged_after_their_request_is_served, WIRE_LACKS_CALLS),
    {cmocka_unit_test(tags_are_met_by_name_and_seldom_by_chance), WIRE_LACKS_TAGS})
