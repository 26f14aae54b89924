#include "plot/curves.h"

#include <math.h>
#include <sys/param.h>

#include "base/intern.h"
#include "base/mem.h"
#include "plot/svg.h"
#include "plot/tiles.h"

enum {
    MARGIN = 24,
    TITLE_HEIGHT = 44,
    LINE_HEIGHT = 19,
    SAMPLE_WIDTH = 36,
    PANEL_HEIGHT = 330,
    LONE_PANEL_WIDTH = 720,
    PAGE_WIDTH = 1140,
    COLUMNS_MAX = 3, /* that fit PAGE_WIDTH */
};

struct panel_point {
    size_t series;
    struct curves_point point;
};

struct mark {
    bool is_on_x;
    double value;
    char *label;
};

struct panel {
    struct curves_panel options; /* with copies of its strings */
    struct intern categories;    /* the labels of the x axis, if it is not numeric */
    struct panel_point *points;
    size_t point_count;
    struct mark *marks;
    size_t mark_count;
    double least_y; /* see curves_compress_below() */
};

struct curves {
    char *title;
    struct panel *panels;
    size_t panel_count;
    struct intern series;
    struct intern notes;
};

static char *copy(const char *text)
{
    return mem_strdup(text ? text : "");
}

static const char *name_at(const struct intern *names, size_t number)
{
    return intern_text(names, (uint32_t)number).data;
}

struct curves *curves_create(const char *title)
{
    struct curves *curves = mem_new(struct curves);
    curves->title = copy(title);
    return curves;
}

static void free_panel(struct panel *panel)
{
    free((char *)panel->options.title);
    free((char *)panel->options.x.label);
    free((char *)panel->options.y.label);
    intern_free(&panel->categories);
    free(panel->points);
    for (size_t i = 0; i < panel->mark_count; i++)
        free(panel->marks[i].label);
    free(panel->marks);
}

static void drop_last_if_empty(struct curves *curves)
{
    if (curves->panel_count && !curves->panels[curves->panel_count - 1].point_count)
        free_panel(&curves->panels[--curves->panel_count]);
}

void curves_add_panel(struct curves *curves, const struct curves_panel *panel)
{
    drop_last_if_empty(curves);
    struct curves_panel options = *panel;
    options.title = copy(panel->title);
    options.x.label = copy(panel->x.label);
    options.y.label = copy(panel->y.label);
    *mem_append(curves->panels, curves->panel_count) = (struct panel){.options = options};
}

void curves_add_series(struct curves *curves, const char *name)
{
    intern_add(&curves->series, span_of(name));
}

void curves_add_point(struct curves *curves, const char *series, struct curves_point point)
{
    if (!isfinite(point.x) || !isfinite(point.y))
        return;
    if (!isfinite(point.low) || !isfinite(point.high))
        point.low = point.high = 0;
    struct panel *panel = &curves->panels[curves->panel_count - 1];
    *mem_append(panel->points, panel->point_count) =
        (struct panel_point){intern_add(&curves->series, span_of(series)), point};
}

static void add_mark(struct curves *curves, bool is_on_x, double value, const char *label)
{
    struct panel *panel = &curves->panels[curves->panel_count - 1];
    if (isfinite(value))
        *mem_append(panel->marks, panel->mark_count) = (struct mark){is_on_x, value, copy(label)};
}

void curves_mark_x(struct curves *curves, double x, const char *label)
{
    add_mark(curves, true, x, label);
}

void curves_mark_y(struct curves *curves, double y, const char *label)
{
    add_mark(curves, false, y, label);
}

void curves_compress_below(struct curves *curves, double y)
{
    curves->panels[curves->panel_count - 1].least_y = y;
}

double curves_place(struct curves *curves, const char *name)
{
    struct panel *panel = &curves->panels[curves->panel_count - 1];
    return intern_add(&panel->categories, span_of(name));
}

void curves_add_note(struct curves *curves, const char *note)
{
    intern_add(&curves->notes, span_of(note));
}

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

/* A series' number selects a colour, a dash pattern and a marker shape. No two of the first 440
 * series share all three. */

/* The first seven are from the Okabe-Ito palette, which colour-blind readers can tell apart. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#222",    "#882255",
                                      "#8a8a1f", "#7048e8", "#888"};

/* Where two lines coincide, the earlier shows through the gaps of the later. */
static const char *const dashes[] = {"none", "9 3", "5 4", "2 3", "9 3 2 3"};

/* SVG path data, relative to the marker's centre. */
static const char *const shapes[] = {
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.6l4.2 7.4h-8.4z",
    "m0-4.6l4.2 4.6l-4.2 4.6l-4.2-4.6z",
    "m0 4.6l4.2-7.4h-8.4z",
    "m-1.2-4h2.4v2.8h2.8v2.4h-2.8v2.8h-2.4v-2.8h-2.8v-2.4h2.8z",
    "m4.6 0l-7.4 4.2v-8.4z",
    "m-4.6 0l7.4 4.2v-8.4z",
};

static const char *colour_of(size_t series)
{
    return colours[series % ARRAY_LENGTH(colours)];
}

/* Appends the start of a <path> tag. The caller appends the path data, and then `"/>`. */
static void begin_line(struct buf *out, size_t series)
{
    buf_printf(out,
               "<path fill=\"none\" stroke=\"%s\" stroke-width=\"1.8\" stroke-dasharray=\"%s\" "
               "stroke-linejoin=\"round\" d=\"",
               colour_of(series), dashes[series % ARRAY_LENGTH(dashes)]);
}

/* `tip` is the marker's tooltip. */
static void draw_marker(struct buf *out, size_t series, double x, double y, bool hollow,
                        const char *tip)
{
    buf_printf(out, "<path fill=\"%s\" stroke=\"%s\" d=\"M%.1f %.1f%s\"",
               hollow ? "white" : colour_of(series), colour_of(series), x, y,
               shapes[series % ARRAY_LENGTH(shapes)]);
    svg_end_with_tip(out, "path", tip);
}

static bool has_error_bar(const struct curves_point *point)
{
    return point->low < point->high;
}

static double x_of(const struct view *view, double x)
{
    if (view->panel->categories.count)
        return view->plot.left + view->plot.width * (x + 0.5) / view->panel->categories.count;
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
    for (size_t i = 0; i < panel->mark_count; i++)
        axis_include(panel->marks[i].is_on_x ? &view->x : &view->y, panel->marks[i].value);
    view->y.least = fmax(view->y.least, panel->least_y);
    if (panel->categories.count)
        view->dodge =
            has_shared_x(panel) ? fmin(120, 0.7 * view->plot.width / panel->categories.count) : 0;
    axis_fit(&view->x, MIN(AXIS_TICKS_MAX, (size_t)(view->plot.width / TICK_WIDTH) + 1));
    axis_fit(&view->y, AXIS_TICKS_MAX);
}

/* Labels that would overlap alternate between two lines. */
static void draw_categories(const struct view *view, double bottom)
{
    const struct panel *panel = view->panel;
    double room = view->plot.width / panel->categories.count;
    bool crowded = false;
    for (size_t i = 0; i < panel->categories.count; i++)
        crowded |= svg_text_width(name_at(&panel->categories, i)) > room;
    for (size_t i = 0; i < panel->categories.count; i++) {
        double x = x_of(view, (double)i);
        buf_printf(view->out, "<path d=\"M%.1f %.1fV%.1f\" stroke=\"#e4e4e4\"/>\n", x + room / 2,
                   view->plot.top, bottom);
        svg_fitted_text(view->out, x, bottom + (crowded && i % 2 ? 27 : 15),
                        crowded ? 2 * room : room, "text-anchor=\"middle\"",
                        name_at(&panel->categories, i));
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
    for (size_t i = 0; !view->panel->categories.count && i < view->x.tick_count; i++) {
        double x = x_of(view, view->x.ticks[i].value);
        buf_printf(out, "<path d=\"M%.1f %.1fV%.1f\" stroke=\"#e4e4e4\"/>\n", x, plot.top, bottom);
        svg_text(out, x, bottom + 16, "text-anchor=\"middle\"", "%s", view->x.ticks[i].label.text);
    }
    if (view->panel->categories.count)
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

#define MARK_LINE "stroke=\"#444\" stroke-width=\"1.3\" stroke-dasharray=\"6 4\""
#define MARK_TEXT "font-weight=\"bold\" stroke=\"white\" stroke-width=\"3\" paint-order=\"stroke\""

/* The labels of upright marks stand above the plot. One that would overlap the last goes below. */
static void draw_marks(const struct view *view)
{
    struct tiles_box plot = view->plot;
    double last_x = -INFINITY;
    double last_width = 0;
    for (size_t i = 0; i < view->panel->mark_count; i++) {
        const struct mark *mark = &view->panel->marks[i];
        if (!mark->is_on_x) {
            double y = y_of(view, mark->value);
            buf_printf(view->out, "<path d=\"M%.1f %.1fh%.1f\" " MARK_LINE "/>\n", plot.left, y,
                       plot.width);
            svg_text(view->out, plot.left + plot.width, y - 6, "text-anchor=\"end\" " MARK_TEXT,
                     "%s", mark->label);
            continue;
        }
        double x = x_of(view, mark->value);
        double width = svg_text_width(mark->label);
        double middle =
            fmax(plot.left + width / 2, fmin(x, plot.left + plot.width + RIGHT - width / 2));
        bool is_crowded = fabs(middle - last_x) < (width + last_width) / 2 + 8;
        buf_printf(view->out, "<path d=\"M%.1f %.1fv%.1f\" " MARK_LINE "/>\n", x, plot.top,
                   plot.height);
        svg_text(view->out, middle, plot.top + (is_crowded ? 13 : -5),
                 "text-anchor=\"middle\" " MARK_TEXT, "%s", mark->label);
        last_x = middle;
        last_width = width;
    }
}

static void draw_line(const struct view *view, size_t series, double shift)
{
    const struct panel *panel = view->panel;
    const char *move = "M";
    begin_line(view->out, series);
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
        buf_printf(view->out,
                   "<path fill=\"none\" stroke=\"%s\" d=\"M%.1f %.1fh6m-3 0V%.1fm-3 0h6\"/>\n",
                   colour_of(item->series), x - 3, y_of(view, point->low), y_of(view, point->high));
    AUTO_FREE char *tip = mem_printf("%s at %s: %s", name,
                                     view->panel->categories.count
                                         ? name_at(&view->panel->categories, (size_t)point->x)
                                         : unit_format(point->x, view->x.unit).text,
                                     unit_format(point->y, view->y.unit).text);
    draw_marker(view->out, item->series, x, y_of(view, point->y), point->hollow, tip);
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

/* Draws a pair of axes, their labels and the series on them, within `box`. */
static void draw_panel(struct buf *out, const struct panel *panel, struct tiles_box box,
                       const struct intern *series)
{
    struct view view = {.out = out,
                        .panel = panel,
                        .plot = {box.left + LEFT, box.top + TOP, box.width - LEFT - RIGHT,
                                 box.height - TOP - BOTTOM}};
    fit_axes(&view);
    draw_axes(&view);
    draw_marks(&view);
    AUTO_FREE bool *present = mem_array(bool, series->count);
    double count = 0;
    for (size_t i = 0; i < panel->point_count; i++) {
        count += !present[panel->points[i].series];
        present[panel->points[i].series] = true;
    }
    double rank = 0.5;
    for (size_t i = 0; i < series->count; i++)
        if (present[i])
            draw_series(&view, i, name_at(series, i), view.dodge * (rank++ / count - 0.5));
}

/* Whether some panel draws the series in another style than `style`. */
static bool has_other_style(const struct curves *curves, size_t series, enum curves_style style)
{
    for (const struct panel *panel = curves->panels; panel < curves->panels + curves->panel_count;
         panel++)
        for (size_t i = 0; panel->options.style != style && i < panel->point_count; i++)
            if (panel->points[i].series == series)
                return true;
    return false;
}

/* Draws the legend and the notes from `top` down, and returns where they end. */
static double draw_legend(struct buf *out, const struct curves *curves, double top, double width)
{
    double room = width - 2 * MARGIN;
    double widest = 0;
    for (size_t i = 0; i < curves->series.count; i++)
        widest = fmax(widest,
                      fmin(room, SAMPLE_WIDTH + 20 + svg_text_width(name_at(&curves->series, i))));
    struct tiles_box box = {width, top - LINE_HEIGHT, widest, LINE_HEIGHT};
    for (size_t i = 0; i < curves->series.count; i++) {
        const char *name = name_at(&curves->series, i);
        bool has_line = has_other_style(curves, i, CURVES_POINTS);
        bool has_marker = has_other_style(curves, i, CURVES_STEPS);
        if (!(has_line || has_marker) || !*name)
            continue;
        box.left += widest;
        if (box.left + widest > width - MARGIN)
            box = (struct tiles_box){MARGIN, box.top + LINE_HEIGHT, widest, LINE_HEIGHT};
        if (has_line) {
            begin_line(out, i);
            buf_printf(out, "M%.1f %.1fh%d\"/>\n", box.left, box.top + 8, SAMPLE_WIDTH);
        }
        if (has_marker)
            draw_marker(out, i, box.left + SAMPLE_WIDTH / 2.0, box.top + 8, false, name);
        svg_fitted_text(out, box.left + SAMPLE_WIDTH + 6, box.top + 12, widest - SAMPLE_WIDTH - 6,
                        "", name);
    }
    for (size_t i = 0; i < curves->notes.count; i++) {
        box.top += LINE_HEIGHT;
        svg_fitted_text(out, MARGIN, box.top + 12, room, "fill=\"#666\"",
                        name_at(&curves->notes, i));
    }
    return box.top + LINE_HEIGHT;
}

static void draw(const struct curves *curves, size_t columns, struct buf *out)
{
    size_t count = curves->panel_count;
    columns = MIN(count, columns ? columns : count == 4 ? 2 : COLUMNS_MAX);
    double width = columns == 1 ? LONE_PANEL_WIDTH : PAGE_WIDTH / (double)MIN(columns, COLUMNS_MAX);
    /* The bold title is 1.5 times as wide as plain text. */
    double total = fmax(width * (double)columns,
                        fmin(PAGE_WIDTH, 2 * MARGIN + 1.5 * svg_text_width(curves->title)));
    AUTO(buf_free) struct buf body = {0};
    struct tiles_box box = {.width = total / (double)columns, .height = PANEL_HEIGHT};
    double top = draw_legend(&body, curves, TITLE_HEIGHT, total);
    for (size_t i = 0; i < count; i++) {
        size_t row = i / columns;
        box.left = box.width * (double)(i % columns);
        box.top = top + PANEL_HEIGHT * (double)row;
        draw_panel(&body, &curves->panels[i], box, &curves->series);
    }
    svg_begin(out, total, box.top + PANEL_HEIGHT + 6, curves->title);
    buf_add(out, buf_span(&body));
    svg_end(out);
}

bool curves_finish(struct curves *curves, size_t columns, struct buf *out)
{
    drop_last_if_empty(curves);
    bool has_points = curves->panel_count > 0;
    if (has_points)
        draw(curves, columns, out);
    for (size_t i = 0; i < curves->panel_count; i++)
        free_panel(&curves->panels[i]);
    free(curves->panels);
    intern_free(&curves->series);
    intern_free(&curves->notes);
    free(curves->title);
    free(curves);
    return has_points;
}
