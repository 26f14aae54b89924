#include "plot/panel.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "plot/pen.h"
#include "plot/svg.h"

/* The margins of the plot within its box, and of the range within the plot. */
enum { LEFT = 84, RIGHT = 24, TOP = 28, BOTTOM = 50, INSET = 10, TICK_WIDTH = 50 };

struct frame {
    struct buf *out;
    const struct panel *panel;
    struct panel_box plot;
    struct axis x;
    struct axis y;
    double spread; /* over which the series at one x are set apart */
};

static bool has_whisker(const struct curves_point *point)
{
    return point->low < point->high;
}

static double x_of(const struct frame *frame, double x)
{
    if (frame->panel->name_count)
        return frame->plot.left + frame->plot.width * (x + 0.5) / (double)frame->panel->name_count;
    return frame->plot.left + INSET + (frame->plot.width - 2 * INSET) * axis_place(&frame->x, x);
}

static double y_of(const struct frame *frame, double y)
{
    return frame->plot.top + (frame->plot.height - INSET) * (1 - axis_place(&frame->y, y));
}

static bool shares_a_place(const struct panel *panel)
{
    for (const struct panel_dot *a = panel->dots; a < panel->dots + panel->dot_count; a++)
        for (const struct panel_dot *b = panel->dots; b < a; b++)
            if (a->point.x == b->point.x && a->series != b->series)
                return true;
    return false;
}

static void fit_axes(struct frame *frame)
{
    const struct panel *panel = frame->panel;
    frame->x = (struct axis){.unit = panel->about.x.unit, .scale = panel->about.x.scale};
    frame->y = (struct axis){.unit = panel->about.y.unit, .scale = panel->about.y.scale};
    for (size_t i = 0; i < panel->dot_count; i++) {
        const struct curves_point *point = &panel->dots[i].point;
        axis_include(&frame->x, point->x);
        axis_include(&frame->y, point->y);
        if (has_whisker(point)) {
            axis_include(&frame->y, point->low);
            axis_include(&frame->y, point->high);
            frame->spread = 1.6 * INSET;
        }
    }
    if (panel->name_count)
        frame->spread = shares_a_place(panel)
                            ? fmin(120, 0.7 * frame->plot.width / (double)panel->name_count)
                            : 0;
    axis_fit(&frame->x, MIN(AXIS_TICKS_MAX, (size_t)(frame->plot.width / TICK_WIDTH) + 1));
    axis_fit(&frame->y, AXIS_TICKS_MAX);
}

/* Names that would touch take turns on two lines. */
static void draw_names(const struct frame *frame, double bottom)
{
    const struct panel *panel = frame->panel;
    double room = frame->plot.width / (double)panel->name_count;
    bool crowded = false;
    for (size_t i = 0; i < panel->name_count; i++)
        crowded |= svg_text_width(panel->names[i]) > room;
    for (size_t i = 0; i < panel->name_count; i++) {
        double x = x_of(frame, (double)i);
        buf_printf(frame->out, "<path d=\"M%.1f %.1fV%.1f\" stroke=\"#e4e4e4\"/>\n", x + room / 2,
                   frame->plot.top, bottom);
        svg_fitted_text(frame->out, x, bottom + (crowded && i % 2 ? 27 : 15),
                        crowded ? 2 * room : room, "text-anchor=\"middle\"", panel->names[i]);
    }
}

static void draw_axes(const struct frame *frame)
{
    struct buf *out = frame->out;
    struct panel_box plot = frame->plot;
    const struct curves_panel *about = &frame->panel->about;
    double bottom = plot.top + plot.height;
    for (size_t i = 0; i < frame->y.tick_count; i++) {
        const struct axis_tick *tick = &frame->y.ticks[i];
        buf_printf(out, "<path d=\"M%.1f %.1fh%.1f\" stroke=\"%s\"/>\n", plot.left,
                   y_of(frame, tick->value), plot.width, tick->value == 0 ? "#aaa" : "#e4e4e4");
        svg_text(out, plot.left - 6, y_of(frame, tick->value) + 4, "text-anchor=\"end\"", "%s",
                 tick->label.text);
    }
    for (size_t i = 0; !frame->panel->name_count && i < frame->x.tick_count; i++) {
        double x = x_of(frame, frame->x.ticks[i].value);
        buf_printf(out, "<path d=\"M%.1f %.1fV%.1f\" stroke=\"#e4e4e4\"/>\n", x, plot.top, bottom);
        svg_text(out, x, bottom + 16, "text-anchor=\"middle\"", "%s", frame->x.ticks[i].label.text);
    }
    if (frame->panel->name_count)
        draw_names(frame, bottom);
    buf_printf(out, "<path d=\"M%.1f %.1fV%.1fh%.1f\" fill=\"none\" stroke=\"#222\"/>\n", plot.left,
               plot.top, bottom, plot.width);
    double middle = plot.left + plot.width / 2;
    svg_fitted_text(out, middle, plot.top - 11, plot.width * 0.9,
                    "text-anchor=\"middle\" font-weight=\"bold\"", about->title);
    svg_fitted_text(out, middle, bottom + 40, plot.width, "text-anchor=\"middle\"", about->x.label);
    svg_upright_text(out, plot.left - 62, plot.top + plot.height / 2, "", about->y.label);
}

static void draw_line(const struct frame *frame, size_t series, double shift)
{
    const struct panel *panel = frame->panel;
    const char *move = "M";
    pen_begin_line(frame->out, series);
    for (size_t i = 0; i < panel->dot_count; i++) {
        if (panel->dots[i].series != series)
            continue;
        double x = x_of(frame, panel->dots[i].point.x) + shift;
        double y = y_of(frame, panel->dots[i].point.y);
        if (panel->about.style == CURVES_STEPS && *move == 'L')
            buf_printf(frame->out, "H%.1fV%.1f", x, y);
        else
            buf_printf(frame->out, "%s%.1f %.1f", move, x, y);
        move = "L";
    }
    buf_add_text(frame->out, "\"/>\n");
}

static void draw_point(const struct frame *frame, const struct panel_dot *dot, const char *name,
                       double shift)
{
    const struct curves_point *point = &dot->point;
    double x = x_of(frame, point->x) + shift;
    if (has_whisker(point))
        pen_draw_whisker(frame->out, dot->series, x, y_of(frame, point->low),
                         y_of(frame, point->high));
    char *tip = mem_printf("%s at %s: %s", name,
                           frame->panel->name_count ? frame->panel->names[(size_t)point->x]
                                                    : unit_format(point->x, frame->x.unit).text,
                           unit_format(point->y, frame->y.unit).text);
    pen_draw_marker(frame->out, dot->series, x, y_of(frame, point->y), point->hollow, tip);
    free(tip);
}

static void draw_series(const struct frame *frame, size_t series, const char *name, double shift)
{
    const struct panel *panel = frame->panel;
    if (panel->about.style != CURVES_POINTS)
        draw_line(frame, series, shift);
    for (size_t i = 0; panel->about.style != CURVES_STEPS && i < panel->dot_count; i++)
        if (panel->dots[i].series == series)
            draw_point(frame, &panel->dots[i], name, shift);
}

void panel_draw(struct buf *out, const struct panel *panel, struct panel_box box,
                char *const *series, size_t series_count)
{
    struct frame frame = {.out = out,
                          .panel = panel,
                          .plot = {box.left + LEFT, box.top + TOP, box.width - LEFT - RIGHT,
                                   box.height - TOP - BOTTOM}};
    fit_axes(&frame);
    draw_axes(&frame);
    bool *present = mem_array(bool, series_count);
    double count = 0;
    for (size_t i = 0; i < panel->dot_count; i++) {
        count += !present[panel->dots[i].series];
        present[panel->dots[i].series] = true;
    }
    double rank = 0.5;
    for (size_t i = 0; i < series_count; i++)
        if (present[i])
            draw_series(&frame, i, series[i], frame.spread * (rank++ / count - 0.5));
    free(present);
}
