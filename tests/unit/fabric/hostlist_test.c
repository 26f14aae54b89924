#include "support/test.h"

#include "fabric/hostlist.h"

TEST(host_lists_expand_as_in_slurm)
{
    struct buf words = {0};
    struct error error;
    size_t total = 0;
    assert_int_equal(
        hostlist_expand(span_of("n[08-10,9],,r[1-2]g[0-1]x, a"), &words, &total, &error),
        HOSTLIST_DONE);
    assert_int_equal(total, words.size);
    assert_span_equal(buf_span(&words),
                      BYTES("n08\0n09\0n10\0n9\0r1g0x\0r1g1x\0r2g0x\0r2g1x\0a\0"));
    const char *bad[] = {"n[", "n]", "n[]", "n[a]", "n[1-]", "n[[1]]", "n[2-1]", "n[0-9000000000]"};
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_int_equal(hostlist_expand(span_of(bad[i]), &words, &total, &error),
                         HOSTLIST_MALFORMED);
    const char *refused[] = {"n[0-2000000000]", "[1][1][1][1][1][1][1][1][1]"};
    for (size_t i = 0; i < ARRAY_LENGTH(refused); i++)
        assert_int_equal(hostlist_expand(span_of(refused[i]), &words, &total, &error),
                         HOSTLIST_REFUSED);
    buf_free(&words);
}

RUN_TESTS(cmocka_unit_test(host_lists_expand_as_in_slurm))
