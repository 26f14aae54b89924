#include "support/test.h"

#include "base/words.h"

TEST(the_last_change_to_a_variable_wins)
{
    struct buf out = {0};
    words_merge_environment(&out, BYTES("A=1\0AB=2\0C=3\0"), BYTES("A=x\0D=\0A=y=z\0"));
    assert_span_equal(buf_span(&out), BYTES("AB=2\0C=3\0D=\0A=y=z\0"));
    buf_free(&out);
}

RUN_TESTS(cmocka_unit_test(the_last_change_to_a_variable_wins))
