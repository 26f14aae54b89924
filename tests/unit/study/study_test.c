#include "support/test.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/range.h"
#include "base/words.h"
#include "sim/study/ladder.h"
#include "sim/study/workers.h"

static void assert_range(const char *range, const char *expected)
{
    struct buf words = {0};
    struct buf text = {0};
    struct error error;
    if (!range_expand(span_of(range), &words, &error))
        assert_contains(error.text, expected);
    for (struct span rest = buf_span(&words), word; words_next(&rest, &word);)
        buf_printf(&text, "%s%s", text.size ? " " : "", word.data);
    if (text.size)
        assert_string_equal(buf_text(&text), expected);
    buf_free(&words);
    buf_free(&text);
}

TEST(ranges_keep_their_end_and_its_unit)
{
    assert_range("0:2", "0 1 2");
    assert_range("10:35:10", "10 20 30");
    assert_range("0.1:0.3:0.1", "0.1 0.2 0.3");
    assert_range("0.5:70%:10%", "50% 60% 70%");
    assert_range("500:1.5k:500", "0.5k 1k 1.5k");
    assert_range("1us:1ms:x10", "0.001ms 0.01ms 0.1ms 1ms");
    assert_range("0:8:x2", "must rise");
    assert_range("1:8:0", "must rise");
    assert_range("1:1M:1", "over 10000 values");
    assert_range("1:", "FIRST:LAST");
    assert_range("1:2:3:4", "FIRST:LAST");
}

TEST(a_ladder_rises_within_its_limits_and_has_the_peak)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        struct ladder_demand demand = {.mean = test_random(&seed, 3000) / 7.0};
        demand.peak = (uint32_t)demand.mean + 1 + test_random(&seed, 1 << round % 20);
        uint32_t least = 1 + test_random(&seed, 300);
        uint32_t peak = ((uint32_t)demand.peak + 3) / 4;
        uint32_t nodes[LADDER_RUNGS_MAX];
        size_t count = ladder_make(demand, 4, least, 100000, nodes);
        assert_in_range(count, 2, LADDER_RUNGS_MAX);
        bool has_peak = peak < least || peak > 100000;
        for (size_t i = 0; i < count; i++) {
            assert_in_range(nodes[i], i ? nodes[i - 1] + 1 : least, 100000);
            has_peak |= nodes[i] == peak;
        }
        assert_true(has_peak);
    }
}

enum { LARGE, REFUSES, CRASHES, HANGS, PRODUCT_SIZE = 1 << 20 };

static bool work(void *context, size_t job, struct buf *out, struct error *error)
{
    if (job == CRASHES)
        raise(SIGUSR1);
    if (job == HANGS)
        pause();
    buf_printf(out, "%*s", PRODUCT_SIZE, "");
    return job == LARGE || error_input(error, "not today");
}

static bool take(void *context, size_t job, struct span product, const struct error *failure,
                 struct error *error)
{
    if (job == LARGE) {
        assert_null(failure);
        assert_int_equal(product.size, PRODUCT_SIZE);
    } else {
        assert_contains(failure->text, job == REFUSES ? "not today" : "died of signal");
        assert_int_equal(failure->status, job == REFUSES ? STATUS_BAD_INPUT : STATUS_SURROUNDINGS);
    }
    return ++*(int *)context < HANGS || error_no(error, "enough");
}

TEST(workers_tell_how_they_ended_and_none_is_left)
{
    int taken = 0;
    struct error error;
    assert_false(workers_run(&(struct workers){HANGS + 1, HANGS + 1, &taken, work, take}, &error));
    assert_string_equal(error.text, "enough");
    assert_int_equal(wait(NULL), -1);
}

RUN_TESTS(cmocka_unit_test(ranges_keep_their_end_and_its_unit),
          cmocka_unit_test(a_ladder_rises_within_its_limits_and_has_the_peak),
          cmocka_unit_test(workers_tell_how_they_ended_and_none_is_left))
