/* The simulator's containers, each against a plain array. */
#include "support/test.h"

#include "base/histogram.h"
#include "base/tournament.h"
#include "sim/events.h"
#include "sim/lru.h"
#include "sim/server.h"

TEST(a_fifo_keeps_its_order_as_it_wraps_and_grows)
{
    struct fifo fifo = {0};
    uint64_t seed = 1;
    uint32_t pushed = 0;
    uint32_t popped = 0;
    for (int i = 0; i < 20000; i++) {
        if (pushed == popped || test_random(&seed, 100) < 53)
            fifo_push(&fifo, uint32_t, pushed++);
        else
            assert_int_equal(fifo_pop(&fifo, uint32_t), popped++);
        assert_int_equal(fifo.count, pushed - popped);
        if (fifo.count)
            assert_int_equal(fifo_at(&fifo, uint32_t, fifo.count - 1), pushed - 1);
    }
    fifo_free(&fifo);
}

TEST(events_come_by_time_and_then_as_they_were_added)
{
    enum { COUNT = 3000, DELAY = 5 };
    static int64_t times[COUNT];
    struct events events = {0};
    uint64_t seed = 2;
    int64_t now = 0;
    for (uint32_t added = 0, taken = 0; taken < COUNT;) {
        if (added < COUNT && (added == taken || test_random(&seed, 100) < 55)) {
            bool in_turn = test_random(&seed, 2);
            times[added] = now + (in_turn ? DELAY : test_random(&seed, 40));
            (in_turn ? events_add_in_turn : events_add)(&events, times[added])->number = added;
            added++;
            continue;
        }
        uint32_t first = 0;
        for (uint32_t i = 0; i < added; i++)
            first = times[i] < times[first] ? i : first;
        now = times[first];
        assert_null(now ? events_take(&events, now - 1) : NULL);
        assert_int_equal(events_take(&events, now)->number, first);
        times[first] = NEVER;
        taken++;
    }
    assert_null(events_take(&events, NEVER));
    events_free(&events);
}

TEST(a_ranking_finds_the_lowest_number_with_the_least_key)
{
    uint64_t seed = 3;
    for (uint32_t count = 1; count <= 20; count++) {
        int64_t keys[20];
        struct tournament ranking = tournament_create(count);
        for (uint32_t i = 0; i < count; i++)
            keys[i] = TOURNAMENT_LAST;
        for (int round = 0; round < 300; round++) {
            uint32_t number = test_random(&seed, count);
            keys[number] = (int32_t)test_random(&seed, 7) - 3;
            tournament_set(&ranking, number, keys[number]);
            uint32_t first = 0;
            for (uint32_t i = 0; i < count; i++)
                first = keys[i] < keys[first] ? i : first;
            assert_int_equal(tournament_first(&ranking), first);
            assert_int_equal(tournament_first_key(&ranking), keys[first]);
            assert_int_equal(tournament_key(&ranking, number), keys[number]);
        }
        tournament_free(&ranking);
    }
}

TEST(a_full_shelf_drops_what_was_used_longest_ago)
{
    struct lru *lru = lru_create(2, 2);
    struct lru_entry *one = lru_add(lru, 1, 0);
    lru_add(lru, 2, 0);
    lru_move(lru, one, 0);
    struct lru_entry *three = lru_add(lru, 3, 0);
    assert_null(lru_find(lru, 2));
    assert_ptr_equal(lru_older(lru_newest(lru, 0)), one);
    lru_add(lru, 4, 1);
    lru_add(lru, 5, 1);
    lru_move(lru, three, 1);
    assert_null(lru_find(lru, 4));
    assert_int_equal(lru_find(lru, 3)->shelf, 1);
    assert_null(lru_older(lru_newest(lru, 0)));
    lru_destroy(lru);
}

TEST(a_server_adds_up_costs_of_under_a_nanosecond)
{
    struct server server = server_create(&(struct sim){.scenario = &(struct scenario){0}}, 4e9);
    assert_int_equal(server_take(&server, 0, 3), 0);
    assert_int_equal(server_take(&server, 0, 1), 1);
    assert_int_equal(server_take(&server, 0, 4000), 1001);
    assert_int_equal(server_take(&server, 1000, 0), 1);
    assert_int_equal(server_take(&server, 2000, 8), 2);
}

TEST(a_histogram_is_exact_for_values_that_stand_apart)
{
    struct histogram *histogram = mem_new(struct histogram);
    for (uint64_t i = 0; i < 1000; i++)
        histogram_add(histogram, i < 500 ? 1234567891 : i < 999 ? 2000000003 : 7000000001);
    assert_int_equal(histogram_percentile(histogram, 0), 1234567891);
    assert_int_equal(histogram_percentile(histogram, 50), 1234567891);
    assert_int_equal(histogram_percentile(histogram, 99.9), 2000000003);
    assert_int_equal(histogram_percentile(histogram, 99.91), 7000000001);
    assert_int_equal(histogram_mean(histogram) * 1000 + 0.5,
                     500 * 1234567891L + 499 * 2000000003L + 7000000001);
    free(histogram);
}

RUN_TESTS(cmocka_unit_test(a_fifo_keeps_its_order_as_it_wraps_and_grows),
          cmocka_unit_test(events_come_by_time_and_then_as_they_were_added),
          cmocka_unit_test(a_ranking_finds_the_lowest_number_with_the_least_key),
          cmocka_unit_test(a_full_shelf_drops_what_was_used_longest_ago),
          cmocka_unit_test(a_server_adds_up_costs_of_under_a_nanosecond),
          cmocka_unit_test(a_histogram_is_exact_for_values_that_stand_apart))
