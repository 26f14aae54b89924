#include "support/test.h"

#include "falcon/core/context.h"

TEST(a_context_is_a_copy_that_lasts_until_its_last_release)
{
    char data[] = "a\0b";
    struct context *context = context_create(7, (struct span){data, 3});
    data[0] = 'x';
    assert_ptr_equal(context_retain(context), context);
    context_release(context);
    assert_int_equal(context->references, 1);
    assert_span_equal((struct span){context->data, context->size}, BYTES("a\0b"));
    context_release(context);
    assert_null(context_retain(NULL));
    context_release(NULL);
}

static bool must_send(struct context_cache *cache, uint64_t number)
{
    struct context *context = context_create(number, (struct span){0});
    bool must = context_must_send(cache, context);
    context_release(context);
    return must;
}

TEST(a_context_is_sent_again_only_after_another_has_taken_its_register)
{
    struct context_cache cache = {0};
    for (int round = 0; round < 2; round++)
        for (uint64_t number = 1; number <= CONTEXT_REGISTERS; number++)
            assert_int_equal(must_send(&cache, number), round == 0);
    assert_true(must_send(&cache, 1 + CONTEXT_REGISTERS));
    assert_false(must_send(&cache, 2));
    assert_true(must_send(&cache, 1));
}

RUN_TESTS(cmocka_unit_test(a_context_is_a_copy_that_lasts_until_its_last_release),
          cmocka_unit_test(a_context_is_sent_again_only_after_another_has_taken_its_register))
