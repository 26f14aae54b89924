#include "support/test.h"

#include "base/histogram.h"
#include "base/idmap.h"
#include "base/number.h"
#include "base/words.h"
#include "io/escape.h"
#include "io/spool.h"

TEST(numbers_are_read_whole_or_not_at_all)
{
    uint64_t value = 0;
    struct error error;
    assert_true(number_parse("010", 1, 10, &value, &error));
    assert_int_equal(value, 10);
    const char *bad[] = {"",   "0",  "11",  "-1",  "+1",
                         " 1", "1 ", "1.0", "0x1", "18446744073709551617"};
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_false(number_parse(bad[i], 1, 10, &value, &error));
}

TEST(durations_take_units)
{
    int64_t ns = 0;
    struct error error;
    assert_true(number_parse_duration("1.5ms", &ns, &error) && ns == 1500000);
    assert_true(number_parse_duration("2", &ns, &error) && ns == 2000000000);
    assert_true(number_parse_duration("2m", &ns, &error) && ns == 120000000000);
    const char *bad[] = {"", "s", "-1s", "1 s", "1e3", "0x1", "nan", "1.2.3", "1x", "99999999999d"};
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_false(number_parse_duration(bad[i], &ns, &error));
}

TEST(utf8_is_told_from_other_bytes_however_it_is_cut)
{
    static const struct {
        const char *text;
        bool valid;
    } cases[] = {
        {"a\xc2\x80\xe2\x82\xac\xf0\x9f\x98\x80", true},
        {"\xed\x9f\xbf\xf4\x8f\xbf\xbf", true},
        {"\xc0\x80", false},
        {"\xe0\x9f\xbf", false},
        {"\xf0\x8f\xbf\xbf", false},
        {"\xed\xa0\x80", false},
        {"\xf4\x90\x80\x80", false},
        {"\x80", false},
        {"\xe2\x82", false},
        {"\xe2z\x82", false},
        {"\xff", false},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct span text = span_of(cases[i].text);
        for (size_t cut = 0; cut <= text.size; cut++) {
            struct escape_utf8 check = {0};
            escape_utf8_feed(&check, (struct span){text.data, cut});
            escape_utf8_feed(&check, span_skip(text, cut));
            assert_int_equal(escape_utf8_valid(&check), cases[i].valid);
        }
    }
}

TEST(text_is_escaped_for_each_place)
{
    struct buf out = {0};
    escape_json(&out, BYTES("a\"\\\n\0\x1f"));
    escape_shell(&out, span_of("it's"));
    escape_shell(&out, span_of(""));
    escape_message(&out, span_of("\033[2Jab\xe2\x82\xac"), 7);
    assert_span_equal(buf_span(&out),
                      span_of("a\\\"\\\\\\n\\u0000\\u001f'it'\\''s'''\\x1b[2Jab..."));
    buf_free(&out);
}

TEST(percentiles_are_within_their_stated_error)
{
    struct histogram *histogram = mem_new(struct histogram);
    assert_int_equal(histogram_percentile(histogram, 99), 0);
    for (uint64_t i = 1; i <= 100; i++)
        histogram_add(histogram, i * i * i * i * i);
    for (uint64_t i = 1; i <= 100; i++) {
        uint64_t exact = i * i * i * i * i;
        assert_in_range(histogram_percentile(histogram, (unsigned)i), exact - exact / 250,
                        exact + exact / 250);
    }
    histogram_add(histogram, UINT64_MAX);
    assert_true(histogram_percentile(histogram, 100) > UINT64_MAX - UINT64_MAX / 250);
    free(histogram);
}

TEST(an_idmap_agrees_with_an_array)
{
    enum { IDS = 300 };
    bool present[IDS] = {0};
    struct idmap map = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        uint64_t id = test_random(&seed, IDS);
        assert_ptr_equal(idmap_get(&map, id * id), present[id] ? &present[id] : NULL);
        if (present[id])
            idmap_remove(&map, id * id);
        else
            idmap_put(&map, id * id, &present[id]);
        present[id] = !present[id];
    }
    idmap_free(&map);
}

TEST(the_last_change_to_a_variable_wins)
{
    struct buf out = {0};
    words_merge_environment(&out, BYTES("A=1\0AB=2\0C=3\0"), BYTES("A=x\0D=\0A=y=z\0"));
    assert_span_equal(buf_span(&out), BYTES("AB=2\0C=3\0D=\0A=y=z\0"));
    buf_free(&out);
}

static bool gather(void *out, struct span piece, struct error *error)
{
    buf_add(out, piece);
    return true;
}

TEST(spools_that_share_a_file_keep_their_own_bytes)
{
    enum { SPOOLS = 5 };
    struct spool_pool *pool = spool_pool_create(20000);
    struct spool *spools[SPOOLS] = {0};
    struct buf expected[SPOOLS] = {0};
    struct error error;
    uint64_t seed = 1;
    for (int step = 0; step < 3000 + SPOOLS; step++) {
        size_t i = step < 3000 ? test_random(&seed, SPOOLS) : (size_t)step % SPOOLS;
        if (step >= 3000 || test_random(&seed, 40) == 0) {
            struct buf actual = {0};
            assert_true(spool_each(spools[i], gather, &actual, &error));
            assert_span_equal(buf_span(&actual), buf_span(&expected[i]));
            buf_free(&actual);
            buf_free(&expected[i]);
            spool_destroy(spools[i]);
            spools[i] = NULL;
            continue;
        }
        size_t before = expected[i].size;
        for (uint32_t size = test_random(&seed, 9000); size; size--)
            buf_add_byte(&expected[i], (char)test_random(&seed, 256));
        spools[i] = spools[i] ? spools[i] : spool_create(pool);
        assert_true(spool_append(spools[i], span_skip(buf_span(&expected[i]), before), &error));
    }
    spool_pool_destroy(pool);
}

RUN_TESTS(cmocka_unit_test(numbers_are_read_whole_or_not_at_all),
          cmocka_unit_test(durations_take_units),
          cmocka_unit_test(utf8_is_told_from_other_bytes_however_it_is_cut),
          cmocka_unit_test(text_is_escaped_for_each_place),
          cmocka_unit_test(percentiles_are_within_their_stated_error),
          cmocka_unit_test(an_idmap_agrees_with_an_array),
          cmocka_unit_test(the_last_change_to_a_variable_wins),
          cmocka_unit_test(spools_that_share_a_file_keep_their_own_bytes))
