#include "support/test.h"

#include "sim/lru.h"

TEST(a_full_cache_drops_what_was_used_longest_ago)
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
    assert_int_equal(lru_find(lru, 3)->cache, 1);
    assert_null(lru_older(lru_newest(lru, 0)));
    lru_destroy(lru);
}

RUN_TESTS(cmocka_unit_test(a_full_cache_drops_what_was_used_longest_ago))
