#include "support/test.h"

#include "trace/row.h"

/* Results depend on where tasks hash to. */
TEST(hashes_never_change)
{
    assert_true(row_hash(span_of("17")) == random_mix(18));
    assert_true(row_hash(span_of("a")) == random_mix(UINT64_C(0xaf63dc4c8601ec8c)));
    assert_true(row_hash(span_of("017")) != row_hash(span_of("17")));
    assert_true(row_hash(span_of("0")) != 0);
}

RUN_TESTS(cmocka_unit_test(hashes_never_change))
