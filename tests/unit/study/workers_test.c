#include "support/test.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "study/workers.h"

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

RUN_TESTS(cmocka_unit_test(workers_tell_how_they_ended_and_none_is_left))
