#include "support/test.h"

void assert_span_equal(struct span actual, struct span expected)
{
    if (actual.size != expected.size ||
        (actual.size && memcmp(actual.data, expected.data, actual.size) != 0))
        fail_msg("got \"%.*s\", expected \"%.*s\"", (int)actual.size, actual.data,
                 (int)expected.size, expected.data);
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

uint32_t test_random(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*seed >> 32) * limit >> 32);
}
