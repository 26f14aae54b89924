#include "support/test.h"

#include "io/escape.h"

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

RUN_TESTS(cmocka_unit_test(utf8_is_told_from_other_bytes_however_it_is_cut),
          cmocka_unit_test(text_is_escaped_for_each_place))
