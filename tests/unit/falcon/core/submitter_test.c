#include "support/test.h"

#include "falcon/core/submitter.h"

enum { JOB = 77, EPOCH = 5 };
static const int64_t start = 1000 * SECOND;
static int marker;

static void add(struct submitter *submitter, uint64_t serial)
{
    submitter_add_placed(submitter, start, serial, &marker, &(struct placement){0}, NULL);
}

static struct submitter *with_tasks(uint64_t count, struct wire_packet *sent)
{
    struct submitter *submitter = submitter_create(JOB, 4000);
    for (uint64_t serial = 1; serial <= count; serial++)
        add(submitter, serial);
    assert_true(submitter_poll(submitter, start, sent));
    assert_int_equal(sent->count, count);
    return submitter;
}

static void acknowledge(struct submitter *submitter, int64_t now, uint32_t ticket, uint32_t epoch,
                        uint32_t add_ptr, uint32_t retrieve_ptr)
{
    submitter_receive(submitter, now,
                      &(struct wire_packet){.op = WIRE_ACK,
                                            .ticket = ticket,
                                            .epoch = epoch,
                                            .add_ptr = add_ptr,
                                            .retrieve_ptr = retrieve_ptr});
}

static int64_t next_packet(struct submitter *submitter, struct wire_packet *sent)
{
    for (int tries = 0; tries < 3; tries++) {
        int64_t now = submitter_deadline(submitter);
        if (submitter_poll(submitter, now, sent))
            return now;
    }
    fail_msg("nothing is sent");
    return 0;
}

TEST(a_task_is_granted_once)
{
    struct wire_packet sent;
    struct submitter *submitter = with_tasks(1, &sent);
    assert_null(submitter_claim(submitter, 2));
    assert_ptr_equal(submitter_claim(submitter, 1), &marker);
    assert_null(submitter_claim(submitter, 1));
    submitter_finish(submitter, 1);
    assert_null(submitter_claim(submitter, 1));
    submitter_destroy(submitter);
}

TEST(an_unanswered_list_is_resent_ever_more_slowly)
{
    struct wire_packet sent;
    struct submitter *submitter = with_tasks(3, &sent);
    const int64_t expected_ms[] = {50, 150, 350, 750, 1550, 2550, 3550};
    for (size_t i = 0; i < ARRAY_LENGTH(expected_ms); i++) {
        int64_t now = next_packet(submitter, &sent);
        assert_int_equal(now - start, expected_ms[i] * MILLISECOND);
        assert_int_equal(submitter_silence(submitter, now), now - start);
        assert_int_equal(sent.count, 3);
    }
    submitter_destroy(submitter);
}

TEST(a_task_that_waits_its_turn_is_never_resent_even_across_the_wrap)
{
    struct wire_packet sent;
    struct submitter *submitter = with_tasks(2, &sent);
    for (int64_t now = start; now < start + 3600 * SECOND;) {
        acknowledge(submitter, now, sent.ticket, EPOCH, 1, UINT32_MAX - 9);
        now = next_packet(submitter, &sent);
        assert_int_equal(sent.count, 0);
    }
    assert_true(submitter_standstill(submitter) > 3590 * SECOND);
    submitter_destroy(submitter);
}

TEST(a_task_that_is_handed_out_and_not_claimed_is_resent)
{
    struct wire_packet sent;
    struct submitter *submitter = with_tasks(2, &sent);
    acknowledge(submitter, start, sent.ticket, EPOCH, 12, 12);
    submitter_claim(submitter, 1);
    next_packet(submitter, &sent);
    assert_int_equal(sent.count, 1);
    assert_int_equal(sent.tasks[0].serial, 2);
    submitter_destroy(submitter);
}

TEST(a_new_epoch_resends_all_that_was_queued)
{
    struct wire_packet sent;
    struct submitter *submitter = with_tasks(2, &sent);
    acknowledge(submitter, start, sent.ticket, EPOCH, 2, 0);
    int64_t now = next_packet(submitter, &sent);
    acknowledge(submitter, now, sent.ticket, EPOCH + 1, 0, 0);
    assert_true(submitter_poll(submitter, now, &sent));
    assert_int_equal(sent.count, 2);
    submitter_destroy(submitter);
}

TEST(refused_tasks_go_first_after_a_pause)
{
    struct wire_packet sent;
    struct submitter *submitter = with_tasks(2, &sent);
    add(submitter, 3);
    submitter_receive(submitter, start,
                      &(struct wire_packet){.op = WIRE_ACK,
                                            .ticket = sent.ticket,
                                            .count = 1,
                                            .add_ptr = 1,
                                            .tasks = {sent.tasks[1]}});
    assert_false(submitter_poll(submitter, start, &sent));
    next_packet(submitter, &sent);
    assert_int_equal(sent.count, 2);
    assert_int_equal(sent.tasks[0].serial, 2);
    submitter_destroy(submitter);
}

TEST(a_task_handed_back_is_resent_at_once)
{
    struct wire_packet sent;
    struct submitter *submitter = with_tasks(1, &sent);
    struct wire_packet back = {
        .op = WIRE_COMPLETED, .status = WIRE_NO_SLOT, .tasks = {{.job = JOB + 1, .serial = 1}}};
    submitter_receive(submitter, start, &back);
    assert_false(submitter_poll(submitter, start, &sent));
    back.tasks[0].job = JOB;
    submitter_receive(submitter, start, &back);
    assert_true(submitter_poll(submitter, start, &sent));
    submitter_destroy(submitter);
}

TEST(the_window_grows_with_the_tasks_that_run_up_to_a_limit)
{
    struct submitter *submitter = submitter_create(JOB, 4000);
    assert_int_equal(submitter_room(submitter), 32);
    for (uint64_t serial = 1; serial <= 1000; serial++) {
        add(submitter, serial);
        submitter_claim(submitter, serial);
        if (serial == 100)
            assert_int_equal(submitter_room(submitter), 82);
    }
    assert_int_equal(submitter_room(submitter), 256);
    submitter_destroy(submitter);
}

TEST(on_a_shared_switch_no_more_wait_than_were_just_claimed)
{
    struct submitter *submitter = submitter_create(1, 1);
    assert_int_equal(submitter_fair_room(submitter, start), 2);
    for (uint64_t serial = 0; serial < 10; serial++) {
        add(submitter, serial);
        assert_non_null(submitter_claim(submitter, serial));
    }
    assert_int_equal(submitter_fair_room(submitter, start + 130 * MILLISECOND), 12);
    add(submitter, 10);
    assert_int_equal(submitter_fair_room(submitter, start + 260 * MILLISECOND), 1);
    submitter_destroy(submitter);
}

static bool send_call(void *context, void *task, int64_t now, struct wire_detail *detail)
{
    if (detail)
        memset(detail->call, 1, sizeof detail->call);
    return detail;
}

static struct submitter *with_placed(uint64_t count, uint64_t tags, struct wire_packet *sent)
{
    struct submitter *submitter = submitter_create(JOB, 4000);
    submitter_set_sender(submitter, send_call, NULL);
    for (uint64_t serial = 1; serial <= count; serial++)
        submitter_add_placed(submitter, start, serial, &marker, &(struct placement){.tags = tags},
                             NULL);
    assert_true(submitter_poll(submitter, start, sent) && sent->full);
    return submitter;
}

static void answer_placing(struct submitter *submitter, int64_t now, uint32_t ticket,
                           uint32_t retrieve_ptr, uint32_t oldest)
{
    submitter_receive(submitter, now,
                      &(struct wire_packet){.op = WIRE_ACK,
                                            .full = true,
                                            .ticket = ticket,
                                            .epoch = EPOCH,
                                            .sequence = 40,
                                            .add_ptr = 2,
                                            .retrieve_ptr = retrieve_ptr,
                                            .oldest = oldest});
}

/* Its first task has learnt the switch's sequence number, and runs. The next two are handed out. */
static struct submitter *with_calls(struct wire_packet *sent)
{
    struct submitter *submitter = with_placed(1, PLACEMENT_FUNCTIONS, sent);
    assert_true(!sent->status && !sent->details[0].call[0]);
    answer_placing(submitter, start, sent->ticket, 2, 2);
    assert_null(submitter_adopt(submitter, 1));
    assert_non_null(submitter_claim(submitter, 1));
    for (uint64_t serial = 2; serial <= 3; serial++)
        submitter_add_placed(submitter, start, serial, &marker,
                             &(struct placement){.tags = PLACEMENT_FUNCTIONS}, NULL);
    assert_true(submitter_poll(submitter, start, sent) && sent->details[1].call[0] == 1);
    assert_true(sent->status && sent->epoch == EPOCH && sent->sequence == 41);
    answer_placing(submitter, start, sent->ticket, 2, 2);
    return submitter;
}

TEST(a_call_leaves_once_and_its_result_counts_once)
{
    struct wire_packet sent;
    struct submitter *submitter = with_calls(&sent);
    assert_non_null(submitter_adopt(submitter, 2));
    submitter_requeue(submitter, 2); /* to be tried again */
    assert_null(submitter_adopt(submitter, 2));
    assert_true(submitter_poll(submitter, start, &sent) && !sent.details[0].call[0] &&
                !sent.status);
    submitter_destroy(submitter);
}

static void count_missing(void *count, void *task)
{
    ++*(int *)count;
}

TEST(an_overdue_call_is_sent_again_only_after_its_fence)
{
    struct wire_packet sent;
    struct submitter *submitter = with_calls(&sent);
    struct buf serials = {0};
    int missing = 0;
    assert_false(submitter_start_fence(submitter, 8, &serials));
    assert_false(submitter_poll(submitter, start + SECOND, &sent));
    assert_true(submitter_start_fence(submitter, 8, &serials));
    assert_span_equal(buf_span(&serials), BYTES("\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0\3"));
    assert_non_null(submitter_adopt(submitter, 2));
    submitter_end_fence(submitter, 7, count_missing, &missing);
    assert_false(submitter_poll(submitter, start + 1000 * SECOND, &sent));
    submitter_end_fence(submitter, 8, count_missing, &missing);
    assert_true(submitter_poll(submitter, start + 1000 * SECOND, &sent));
    assert_true(missing == 1 && sent.count == 1 && sent.tasks[0].serial == 3 &&
                !sent.details[0].call[0]);
    buf_free(&serials);
    submitter_destroy(submitter);
}

TEST(a_job_that_has_waited_long_asks_seldom_however_the_queue_moves)
{
    struct wire_packet sent;
    struct submitter *submitter = with_tasks(1, &sent);
    uint32_t probes = 0;
    for (int64_t now = start; now < start + 600 * SECOND; now = next_packet(submitter, &sent))
        acknowledge(submitter, now, sent.ticket, EPOCH, 100000, probes++);
    assert_in_range(probes, 150, 180);
    submitter_destroy(submitter);
}

TEST(a_task_that_is_passed_over_is_not_taken_for_lost_and_holds_up_no_other)
{
    struct wire_packet sent;
    struct submitter *submitter = with_placed(32, 6, &sent);
    assert_int_equal(submitter_room(submitter), 0);
    int64_t now = start;
    size_t sent_count = sent.count;
    for (uint32_t passed = 2; now < start + 60 * SECOND; passed++) {
        answer_placing(submitter, now, sent.ticket, passed, 0);
        now = next_packet(submitter, &sent);
        sent_count += sent.count;
    }
    assert_int_equal(sent_count, 4);
    assert_int_equal(submitter_room(submitter), 32);
    submitter_destroy(submitter);
}

TEST(a_task_that_no_executor_suits_is_sent_again_ever_later)
{
    struct wire_packet sent;
    struct submitter *submitter = with_placed(1, 6, &sent);
    size_t lists = 0;
    for (int64_t now = start; now < start + 60 * SECOND;
         now = next_packet(submitter, &sent), lists++) {
        now += MILLISECOND;
        submitter_receive(submitter, now,
                          &(struct wire_packet){.op = WIRE_COMPLETED,
                                                .status = WIRE_UNSUITED,
                                                .tasks = {sent.tasks[0]}});
    }
    assert_in_range(lists, 60, 130);
    submitter_destroy(submitter);
}

TEST(tasks_that_are_taken_back_go_to_the_head_in_a_list_of_their_own)
{
    struct wire_packet sent;
    struct submitter *submitter = with_tasks(3, &sent);
    uint32_t first_ticket = sent.ticket;
    add(submitter, 4);
    const uint64_t serials[] = {2, 3, 1};
    for (size_t i = 0; i < ARRAY_LENGTH(serials); i++)
        submitter_take_back(submitter, serials[i]);
    assert_true(submitter_is_returning(submitter));
    assert_true(submitter_poll(submitter, start, &sent));
    assert_true((int)sent.status == WIRE_AT_HEAD && sent.count == 3);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(sent.tasks[i].serial, 3 - i);
    acknowledge(submitter, start, first_ticket, EPOCH, 3, 3);
    assert_true(submitter_is_returning(submitter));
    acknowledge(submitter, start, sent.ticket, EPOCH, 3, 0);
    assert_false(submitter_is_returning(submitter));
    assert_true(submitter_poll(submitter, start, &sent));
    assert_true(!sent.status && sent.count == 1 && sent.tasks[0].serial == 4);
    submitter_destroy(submitter);
}

TEST(a_call_that_is_taken_back_needs_no_fence_but_one_that_the_switch_returns_does)
{
    struct wire_packet sent;
    struct submitter *submitter = with_calls(&sent);
    struct buf serials = {0};
    submitter_take_back(submitter, 2);
    submitter_receive(submitter, start,
                      &(struct wire_packet){
                          .op = WIRE_COMPLETED, .status = WIRE_NO_SLOT, .tasks = {sent.tasks[1]}});
    assert_true(submitter_poll(submitter, start, &sent));
    assert_true((int)sent.status == WIRE_AT_HEAD && sent.count == 1 && sent.tasks[0].serial == 2 &&
                !sent.details[0].call[0]);
    assert_null(submitter_adopt(submitter, 2));
    assert_true(submitter_start_fence(submitter, 1, &serials));
    assert_span_equal(buf_span(&serials), BYTES("\0\0\0\0\0\0\0\3"));
    buf_free(&serials);
    submitter_destroy(submitter);
}

TEST(a_closed_submitter_takes_nothing_back)
{
    struct wire_packet sent;
    struct submitter *submitter = with_tasks(2, &sent);
    submitter_claim(submitter, 1);
    submitter_take_back(submitter, 2);
    submitter_close(submitter);
    submitter_requeue(submitter, 1);
    submitter_take_back(submitter, 1);
    assert_false(submitter_poll(submitter, start, &sent));
    assert_int_equal(submitter_waiting(submitter) + submitter_running(submitter), 0);
    submitter_destroy(submitter);
}

static void answer_lacking(struct submitter *submitter, int64_t now, uint32_t ticket,
                           unsigned lacks)
{
    submitter_receive(
        submitter, now,
        &(struct wire_packet){
            .op = WIRE_ACK, .status = lacks, .ticket = ticket, .epoch = EPOCH + 1, .add_ptr = 9});
}

TEST(a_task_that_demands_what_the_switch_lacks_is_refused_only_after_a_new_answer)
{
    struct wire_packet sent;
    struct submitter *submitter = with_tasks(1, &sent);
    answer_lacking(submitter, start, sent.ticket, WIRE_LACKS_ALL);
    assert_non_null(submitter_claim(submitter, 1));
    submitter_add_placed(submitter, start, 2, &marker, &(struct placement){.priority = 1}, NULL);
    int64_t now = next_packet(submitter, &sent);
    assert_int_equal(sent.count, 0);
    answer_lacking(submitter, now, sent.ticket, WIRE_LACKS_CALLS);
    now = next_packet(submitter, &sent);
    assert_true(sent.count == 1 && !submitter_refusal(submitter).task);
    answer_lacking(submitter, now, sent.ticket, WIRE_LACKS_ALL);
    assert_int_equal(submitter_refusal(submitter).serial, 2);
    assert_int_equal(submitter_refusal(submitter).missing, WIRE_LACKS_PRIORITIES);
    assert_true(!submitter_waiting(submitter) && submitter_running(submitter) == 1);
    submitter_destroy(submitter);
}

TEST(a_call_that_may_be_running_is_not_refused)
{
    struct wire_packet sent;
    struct submitter *submitter = with_calls(&sent);
    answer_lacking(submitter, start, sent.ticket, WIRE_LACKS_CALLS);
    assert_null(submitter_refusal(submitter).task);
    assert_non_null(submitter_adopt(submitter, 2));
    submitter_destroy(submitter);
}

RUN_TESTS(
    cmocka_unit_test(a_task_that_demands_what_the_switch_lacks_is_refused_only_after_a_new_answer),
    cmocka_unit_test(a_call_that_may_be_running_is_not_refused),
    cmocka_unit_test(tasks_that_are_taken_back_go_to_the_head_in_a_list_of_their_own),
    cmocka_unit_test(a_call_that_is_taken_back_needs_no_fence_but_one_that_the_switch_returns_does),
    cmocka_unit_test(a_closed_submitter_takes_nothing_back),
    cmocka_unit_test(a_call_leaves_once_and_its_result_counts_once),
    cmocka_unit_test(a_task_that_is_passed_over_is_not_taken_for_lost_and_holds_up_no_other),
    cmocka_unit_test(an_overdue_call_is_sent_again_only_after_its_fence),
    cmocka_unit_test(a_job_that_has_waited_long_asks_seldom_however_the_queue_moves),
    cmocka_unit_test(a_task_that_no_executor_suits_is_sent_again_ever_later),
    cmocka_unit_test(a_task_is_granted_once),
    cmocka_unit_test(an_unanswered_list_is_resent_ever_more_slowly),
    cmocka_unit_test(a_task_that_waits_its_turn_is_never_resent_even_across_the_wrap),
    cmocka_unit_test(a_task_that_is_handed_out_and_not_claimed_is_resent),
    cmocka_unit_test(a_new_epoch_resends_all_that_was_queued),
    cmocka_unit_test(refused_tasks_go_first_after_a_pause),
    cmocka_unit_test(a_task_handed_back_is_resent_at_once),
    cmocka_unit_test(the_window_grows_with_the_tasks_that_run_up_to_a_limit),
    cmocka_unit_test(on_a_shared_switch_no_more_wait_than_were_just_claimed))
