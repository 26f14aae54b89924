#include "support/test.h"

#include "base/clock.h"
#include "falcon/proto/amounts.h"

static struct amounts with_names(const char *first, const char *second)
{
    struct amounts amounts = {0};
    struct error error;
    assert_true(amounts_add_named(&amounts, first, &error));
    assert_true(amounts_add_named(&amounts, second, &error));
    return amounts;
}

TEST(names_are_the_same_in_any_order_and_the_last_amount_counts)
{
    struct amounts one = with_names("a=1", "b=2");
    struct amounts other = with_names("b=2", "a=1");
    assert_true(amounts_are_equal(&one, &other));
    one = with_names("a=1", "a=5");
    other = with_names("a=5", "b=0");
    assert_true(amounts_are_equal(&one, &other) && one.named_count == 1);
    one = with_names("a=1", "a=0");
    assert_true(amounts_are_empty(&one));
}

TEST(a_short_unit_of_memory_is_binary)
{
    const struct {
        const char *text;
        uint64_t bytes;
    } sizes[] = {{"4G", UINT64_C(4) << 30},
                 {"4g", UINT64_C(4) << 30},
                 {"4GB", 4000000000},
                 {"1.5M", 3 << 19},
                 {"100T", AMOUNTS_MEMORY_MAX}};
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
        struct amounts amounts = {0};
        struct error error;
        assert_true(amounts_set_memory(&amounts, sizes[i].text, &error));
        assert_int_equal(amounts.memory_bytes, sizes[i].bytes);
    }
}

TEST(the_largest_amounts_are_decoded_whole_or_not_at_all)
{
    struct amounts sent = with_names("a=10000000", "a-name-of-31-bytes-is-the-limit=1");
    sent.memory_bytes = AMOUNTS_MEMORY_MAX;
    sent.time_ns = NEVER;
    sent.cpus = UINT16_MAX;
    sent.gpus = AMOUNTS_GPUS_MAX;
    AUTO(buf_free) struct buf bytes = {0};
    amounts_encode(&sent, &bytes);
    struct amounts read;
    for (size_t size = 0; size <= bytes.size; size++)
        assert_int_equal(amounts_decode(&(struct span){bytes.data, size}, &read),
                         size == bytes.size);
    assert_true(amounts_are_equal(&read, &sent));
    assert_memory_equal(read.named, sent.named, sizeof sent.named);
}

RUN_TESTS(cmocka_unit_test(names_are_the_same_in_any_order_and_the_last_amount_counts),
          cmocka_unit_test(a_short_unit_of_memory_is_binary),
          cmocka_unit_test(the_largest_amounts_are_decoded_whole_or_not_at_all))
