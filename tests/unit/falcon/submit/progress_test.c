#include "support/test.h"

#include "base/clock.h"
#include "falcon/submit/progress.h"

static void expect(struct progress progress, size_t columns, const char *line)
{
    struct buf out = {0};
    progress_write(&out, &progress, columns);
    assert_string_equal(buf_text(&out), line);
    buf_free(&out);
}

TEST(the_bar_shows_the_share_done_and_the_time_left)
{
    expect((struct progress){25, 1, 2, 100, 30 * SECOND}, 80,
           "[####............] 25/100 done, 1 failed, 1:30 left, 2 running, 0.83/s");
    expect((struct progress){100, 0, 8, 400100, 2 * SECOND}, 40,
           "100/400100 done, 2:13:20 left, 8 runnin");
}

TEST(nothing_is_estimated_without_a_total_or_a_finished_task)
{
    expect((struct progress){50, 0, 2, 0, 5 * SECOND}, 80, "50 done, 0:05 so far, 2 running, 10/s");
    expect((struct progress){0, 0, 2, 4, SECOND}, 50,
           "[..........] 0/4 done, 0:01 so far, 2 running");
}

TEST(the_line_fits_any_terminal)
{
    for (size_t columns = 1; columns < 200; columns++) {
        struct buf out = {0};
        progress_write(&out, &(struct progress){1234567890, 1234567890, 60000, 5, SECOND}, columns);
        assert_true(out.size < columns);
        buf_free(&out);
    }
}

RUN_TESTS(cmocka_unit_test(the_bar_shows_the_share_done_and_the_time_left),
          cmocka_unit_test(nothing_is_estimated_without_a_total_or_a_finished_task),
          cmocka_unit_test(the_line_fits_any_terminal))
