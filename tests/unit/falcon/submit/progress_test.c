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

TEST(the_time_left_counts_what_running_tasks_have_done)
{
    struct status_file_run runs[] = {{.started_at = 98 * SECOND}, {.started_at = 94 * SECOND}};
    struct status_file status = {.mean_run_ns = 10 * SECOND, .runs = runs, .run_count = 2};
    assert_float_equal(progress_time_left(&status, 6, 100 * SECOND), 36, 1e-6);
    assert_float_equal(progress_time_left(&status, 1, 100 * SECOND), 14, 1e-6);
    assert_float_equal(progress_time_left(&status, 0, 100 * SECOND), 8, 1e-6);
    status.run_count = 0;
    assert_float_equal(progress_time_left(&status, 6, 100 * SECOND), 0, 1e-6);
}

TEST(short_tasks_go_by_their_rate)
{
    struct status_file status = {.mean_run_ns = MICROSECOND, .mean_gap_ns = 5 * MICROSECOND};
    assert_float_equal(progress_time_left(&status, 1000000, 0), 5, 1e-6);
}

RUN_TESTS(cmocka_unit_test(the_time_left_counts_what_running_tasks_have_done),
          cmocka_unit_test(short_tasks_go_by_their_rate),
          cmocka_unit_test(the_bar_shows_the_share_done_and_the_time_left),
          cmocka_unit_test(nothing_is_estimated_without_a_total_or_a_finished_task),
          cmocka_unit_test(the_line_fits_any_terminal))
