/* cmocka, and what most tests want with it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/buf.h"
#include "base/mem.h"

#define TEST(name) static void name(void **state)

#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL) != 0;                      \
    }

/* A string literal, NULs and all. */
#define BYTES(literal) ((struct span){literal, sizeof(literal) - 1})

void assert_span_equal(struct span actual, struct span expected);
void assert_contains(const char *text, const char *part);

/* The next number below `limit`, of a sequence that `*seed` decides. */
uint32_t test_random(uint64_t *seed, uint32_t limit);
