#include "support/test.h"

#include "base/range.h"
#include "base/words.h"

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

RUN_TESTS(cmocka_unit_test(ranges_keep_their_end_and_its_unit))
