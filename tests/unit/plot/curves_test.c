#include "support/test.h"

#include <math.h>

#include "plot/curves.h"

TEST(what_has_no_points_is_not_drawn)
{
    struct buf out = {0};
    struct curves *curves = curves_create("nothing");
    curves_add_panel(curves, &(struct curves_panel){0});
    curves_add_point(curves, "a", (struct curves_point){.x = 1, .y = NAN});
    assert_false(curves_finish(curves, 0, &out));
    assert_int_equal(out.size, 0);

    curves = curves_create("something");
    curves_add_series(curves, "absent");
    curves_add_panel(curves, &(struct curves_panel){.title = "bare"});
    curves_add_panel(curves, &(struct curves_panel){.title = "full", .y.scale = AXIS_LOG});
    curves_add_point(curves, "a<b", (struct curves_point){.x = 1, .y = 0, .high = INFINITY});
    assert_true(curves_finish(curves, 0, &out));
    assert_contains(buf_text(&out), ">full<");
    assert_contains(out.data, ">a&#60;b at 1: 0<");
    assert_false(strstr(out.data, "bare") || strstr(out.data, "absent"));
    assert_false(strstr(out.data, "nan") || strstr(out.data, "inf"));
    buf_free(&out);
}

TEST(marks_widen_the_axes_and_small_values_get_no_decades)
{
    struct buf out = {0};
    struct curves *curves = curves_create("marked");
    curves_add_panel(curves, &(struct curves_panel){.y.unit = UNIT_SECONDS});
    curves_add_point(curves, "a", (struct curves_point){.x = 10, .y = 3600});
    curves_add_point(curves, "a", (struct curves_point){.x = 20, .y = 0.001});
    curves_mark_x(curves, 80, "<far>");
    curves_mark_x(curves, NAN, "nowhere");
    curves_mark_y(curves, 86400, "high");
    curves_compress_below(curves, 60);
    assert_true(curves_finish(curves, 0, &out));
    assert_contains(buf_text(&out), ">&#60;far&#62;<");
    assert_contains(out.data, ">80<");
    assert_contains(out.data, ">1 d<");
    assert_contains(out.data, ">1 min<");
    assert_false(strstr(out.data, "nowhere") || strstr(out.data, ">1 s<"));
    buf_free(&out);
}

RUN_TESTS(cmocka_unit_test(what_has_no_points_is_not_drawn),
          cmocka_unit_test(marks_widen_the_axes_and_small_values_get_no_decades))
