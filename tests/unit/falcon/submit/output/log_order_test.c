#include "support/test.h"

#include "base/clock.h"
#include "falcon/submit/output/log_order.h"

TEST(an_entry_waits_for_its_output_and_keeps_its_place)
{
    struct log_order order;
    struct log_order_entry printed = {.position = 10};
    struct log_order_entry silent = {0};
    log_order_init(&order, 0);
    log_order_add(&order, &printed);
    log_order_add(&order, &silent);
    log_order_set_written(&order, 9);
    assert_null(log_order_take(&order));
    log_order_set_written(&order, 10);
    assert_ptr_equal(log_order_take(&order), &printed);
    assert_ptr_equal(log_order_take(&order), &silent);
}

TEST(a_sync_covers_only_what_was_written_before_it)
{
    struct log_order order;
    struct log_order_entry early = {.position = 1, .needs_sync = true};
    struct log_order_entry late = {.position = 2, .needs_sync = true};
    log_order_init(&order, 0);
    log_order_add(&order, &early);
    log_order_add(&order, &late);
    assert_false(log_order_start_sync(&order, SECOND));
    log_order_set_written(&order, 1);
    assert_true(log_order_start_sync(&order, SECOND));
    log_order_set_written(&order, 2);
    assert_null(log_order_take(&order));
    assert_false(log_order_start_sync(&order, 9 * SECOND));
    log_order_end_sync(&order);
    assert_ptr_equal(log_order_take(&order), &early);
    assert_null(log_order_take(&order));
    assert_ptr_equal(log_order_discard(&order), &late);
    assert_null(log_order_discard(&order));
}

TEST(the_log_is_synced_within_a_second_and_then_left_alone)
{
    struct log_order order;
    log_order_init(&order, 0);
    log_order_add(&order, &(struct log_order_entry){0});
    assert_non_null(log_order_take(&order));
    assert_int_equal(log_order_deadline(&order), SECOND);
    assert_true(log_order_start_sync(&order, SECOND));
    log_order_end_sync(&order);
    assert_int_equal(log_order_deadline(&order), NEVER);
}

TEST(a_steady_job_syncs_about_once_a_second)
{
    enum { TASKS = 60000 };
    struct log_order order;
    struct log_order_entry *entries = mem_array(struct log_order_entry, TASKS);
    log_order_init(&order, 0);
    for (int64_t i = 0; i < TASKS; i++) {
        entries[i] = (struct log_order_entry){.needs_sync = true, .size = 100};
        log_order_add(&order, &entries[i]);
        if (log_order_start_sync(&order, i * MILLISECOND))
            log_order_end_sync(&order);
        for (const struct log_order_entry *entry; (entry = log_order_take(&order));)
            assert_in_range(&entries[i] - entry, 0, 1000);
    }
    assert_in_range(order.syncs, 60, 70);
    free(entries);
}

TEST(a_backlog_or_the_end_of_the_job_brings_the_sync_forward)
{
    struct log_order order;
    struct log_order_entry large = {.needs_sync = true, .size = 9 << 20};
    log_order_init(&order, 0);
    log_order_add(&order, &large);
    assert_true(log_order_is_full(&order));
    assert_true(log_order_start_sync(&order, 0));
    log_order_end_sync(&order);
    assert_ptr_equal(log_order_take(&order), &large);
    assert_false(log_order_is_full(&order));
    assert_false(log_order_start_sync(&order, 0));
    log_order_close(&order);
    assert_true(log_order_start_sync(&order, 0));
}

RUN_TESTS(cmocka_unit_test(an_entry_waits_for_its_output_and_keeps_its_place),
          cmocka_unit_test(a_sync_covers_only_what_was_written_before_it),
          cmocka_unit_test(the_log_is_synced_within_a_second_and_then_left_alone),
          cmocka_unit_test(a_steady_job_syncs_about_once_a_second),
          cmocka_unit_test(a_backlog_or_the_end_of_the_job_brings_the_sync_forward))
