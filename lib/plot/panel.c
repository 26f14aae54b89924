#include "plot/panel.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "plot/pen.h"
#include "plot/svg.h"

/* The margins of the plot within its box, and of the range within the plot. */
enum { LEFT = 84, RIGHT = 24, TOP = 28, BOTTOM = 50, INSET = 10, TICK_WIDTH = 50 };

struct view {
    struct buf *out;
    const struct panel *panel;
    struct tiles_box plot;
    struct axis x;
    struct axis y;
    double dodge; /* the width over which series with the same x are spread out */
};

static bool has_error_bar(const struct curves_point *point)
{
    return point->low < point->high;
}

static double x_of(const struct view *view, double x)
{
    if (view->panel->category_count)
        return view->plot.left + view->plot.width * (x + 0.5) / (double)view->panel->category_count;
    return view->plot.left + INSET + (view->plot.width - 2 * INSET) * axis_place(&view->x, x);
}

static double y_of(const struct view *view, double y)
{
    return view->plot.top + (view->plot.height - INSET) * (1 - axis_place(&view->y, y));
}

static bool has_shared_x(const struct panel *panel)
{
    for (const struct panel_point *a = panel->points; a < panel->points + panel->point_count; a++)
        for (const struct panel_point *b = panel->points; b < a; b++)
            if (a->point.x == b->point.x && a->series != b->series)
                return true;
    return false;
}

static void fit_axes(struct view *view)
{
    const struct panel *panel = view->panel;
    view->x = (struct axis){.unit = panel->options.x.unit, .scale = panel->options.x.scale};
    view->y = (struct axis){.unit = panel->options.y.unit, .scale = panel->options.y.scale};
    for (size_t i = 0; i < panel->point_count; i++) {
        const struct curves_point *point = &panel->points[i].point;
        axis_include(&view->x, point->x);
        axis_include(&view->y, point->y);
        if (has_error_bar(point)) {
            axis_include(&view->y, point->low);
            axis_include(&view->y, point->high);
            view->dodge = 1.6 * INSET;
        }
    }
    if (panel->category_count)
        view->dodge = has_shared_x(panel)
                          ? fmin(120, 0.7 * view->plot.width / (double)panel->category_count)
                          : 0;
    axis_fit(&view->x, MIN(AXIS_TICKS_MAX, (size_t)(view->plot.width / TICK_WIDTH) + 1));
    axis_fit(&view->y, AXIS_TICKS_MAX);
}

/* Labels that would overlap alternate between two lines. */
static void draw_categories(const struct view *view, double bottom)
{
    const struct panel *panel = view->panel;
    double room = view->plot.width / (double)panel->category_count;
    bool crowded = false;
    for (size_t i = 0; i < panel->category_count; i++)
        crowded |= svg_text_width(panel->categories[i]) > room;
    for (size_t i = 0; i < panel->category_count; i++) {
        double x = x_of(view, (double)i);
        buf_printf(view->out, "<path d=\"M%.1f %.1fV%.1f\" stroke=\"#e4e4e4\"/>\n", x + room / 2,
                   view->plot.top, bottom);
        svg_fitted_text(view->out, x, bottom + (crowded && i % 2 ? 27 : 15),
                        crowded ? 2 * room : room, "text-anchor=\"middle\"", panel->categories[i]);
    }
}

static void draw_axes(const struct view *view)
{
    struct buf *out = view->out;
    struct tiles_box plot = view->plot;
    const struct curves_panel *options = &view->panel->options;
    double bottom = plot.top + plot.height;
    for (size_t i = 0; i < view->y.tick_count; i++) {
        const struct axis_tick *tick = &view->y.ticks[i];
        buf_printf(out, "<path d=\"M%.1f %.1fh%.1f\" stroke=\"%s\"/>\n", plot.left,
                   y_of(view, tick->value), plot.width, tick->value == 0 ? "#aaa" : "#e4e4e4");
        svg_text(out, plot.left - 6, y_of(view, tick->value) + 4, "text-anchor=\"end\"", "%s",
                 tick->label.text);
    }
    for (size_t i = 0; !view->panel->category_count && i < view->x.tick_count; i++) {
        double x = x_of(view, view->x.ticks[i].value);
        buf_printf(out, "<path d=\"M%.1f %.1fV%.1f\" stroke=\"#e4e4e4\"/>\n", x, plot.top, bottom);
        svg_text(out, x, bottom + 16, "text-anchor=\"middle\"", "%s", view->x.ticks[i].label.text);
    }
    if (view->panel->category_count)
        draw_categories(view, bottom);
    buf_printf(out, "<path d=\"M%.1f %.1fV%.1fh%.1f\" fill=\"none\" stroke=\"#222\"/>\n", plot.left,
               plot.top, bottom, plot.width);
    double middle = plot.left + plot.width / 2;
    svg_fitted_text(out, middle, plot.top - 11, plot.width * 0.9,
                    "text-anchor=\"middle\" font-weight=\"bold\"", options->title);
    svg_fitted_text(out, middle, bottom + 40, plot.width, "text-anchor=\"middle\"",
                    options->x.label);
    svg_upright_text(out, plot.left - 62, plot.top + plot.height / 2, "", options->y.label);
}

static void draw_line(const struct view *view, size_t series, double shift)
{
    const struct panel *panel = view->panel;
    const char *move = "M";
    pen_begin_line(view->out, series);
    for (size_t i = 0; i < panel->point_count; i++) {
        if (panel->points[i].series != series)
            continue;
        double x = x_of(view, panel->points[i].point.x) + shift;
        double y = y_of(view, panel->points[i].point.y);
        if (panel->options.style == CURVES_STEPS && *move == 'L')
            buf_printf(view->out, "H%.1fV%.1f", x, y);
        else
            buf_printf(view->out, "%s%.1f %.1f", move, x, y);
        move = "L";
    }
    buf_add_text(view->out, "\"/>\n");
}

static void draw_point(const struct view *view, const struct panel_point *item, const char *name,
                       double shift)
{
    const struct curves_point *point = &item->point;
    double x = x_of(view, point->x) + shift;
    if (has_error_bar(point))
        pen_draw_error_bar(view->out, item->series, x, y_of(view, point->low),
                           y_of(view, point->high));
    char *tip = mem_printf("%s at %s: %s", name,
                           view->panel->category_count ? view->panel->categories[(size_t)point->x]
                                                       : unit_format(point->x, view->x.unit).text,
                           unit_format(point->y, view->y.unit).text);
    pen_draw_marker(view->out, item->series, x, y_of(view, point->y), point->hollow, tip);
    free(tip);
}

static void draw_series(const struct view *view, size_t series, const char *name, double shift)
{
    const struct panel *panel = view->panel;
    if (panel->options.style != CURVES_POINTS)
        draw_line(view, series, shift);
    for (size_t i = 0; panel->options.style != CURVES_STEPS && i < panel->point_count; i++)
        if (panel->points[i].series == series)
            draw_point(view, &panel->points[i], name, shift);
}

void panel_draw(struct buf *out, const struct panel *panel, struct tiles_box box,
                char *const *series, size_t series_count)
{
    struct view view = {.out = out,
                        .panel = panel,
                        .plot = {box.left + LEFT, box.top + TOP, box.width - LEFT - RIGHT,
                                 box.height - TOP - BOTTOM}};
    fit_axes(&view);
    draw_axes(&view);
    bool *present = mem_array(bool, series_count);
    double count = 0;
    for (size_t i = 0; i < panel->point_count; i++) {
        count += !present[panel->points[i].series];
        present[panel->points[i].series] = true;
    }
    double rank = 0.5;
    for (size_t i = 0; i < series_count; i++)
        if (present[i])
            draw_series(&view, i, series[i], view.dodge * (rank++ / count - 0.5));
    free(present);
}
