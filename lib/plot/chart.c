#include "plot/chart.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "plot/svg.h"

enum {
    LEFT = 72,
    RIGHT = 72,
    TOP = 84,
    BOTTOM = 56,
    PLOT_HEIGHT = 340,
    PLOT_WIDTH_MIN = 680,
    TICKS = 5
};

/* The Okabe-Ito palette, which colour-blind readers can tell apart. */
static const char *const bar_colours[] = {"#0072b2", "#56b4e9", "#e69f00",
                                          "#cc79a7", "#009e73", "#f0e442"};

/* Where two lines coincide, the later and thinner one shows within the other. */
static const struct {
    const char *colour;
    double width;
    double radius;
} line_styles[] = {{"#222", 3, 6}, {"#d55e00", 1.2, 3.2}};

struct layout {
    struct buf *out;
    const struct chart *chart;
    double width;    /* of the plot */
    double steps[2]; /* between ticks, for bars and for lines */
    uint32_t bar_count;
};

static double tick_step(const struct chart *chart, bool lines)
{
    static const double round_steps[] = {1, 2, 2.5, 4, 5, 10};
    double highest = 0;
    for (uint32_t i = 0; i < chart->series_count; i++)
        for (uint32_t n = 0; chart->series[i].is_line == lines && n < chart->value_count; n++)
            highest = fmax(highest, chart->series[i].values[n]);
    double least = highest > 0 ? 1.02 * highest / TICKS : 1;
    double power = pow(10, floor(log10(least)));
    size_t i = 0;
    while (i + 1 < ARRAY_LENGTH(round_steps) && round_steps[i] * power < least)
        i++;
    return round_steps[i] * power;
}

static double x_of(const struct layout *layout, double position)
{
    return LEFT + layout->width * (position + 0.5) / layout->chart->value_count;
}

static double y_of(double ticks)
{
    return TOP + PLOT_HEIGHT * (1 - ticks / TICKS);
}

static void draw_axes(const struct layout *layout)
{
    struct buf *out = layout->out;
    double right = LEFT + layout->width;
    for (int tick = 0; tick <= TICKS; tick++) {
        buf_printf(out, "<path d=\"M%d %.1fH%.1f\" stroke=\"%s\"/>\n", LEFT, y_of(tick), right,
                   tick ? "#ddd" : "#222");
        svg_text(out, LEFT - 8, y_of(tick) + 4, "text-anchor=\"end\"", "%g",
                 tick * layout->steps[0]);
        svg_text(out, right + 8, y_of(tick) + 4, "", "%g", tick * layout->steps[1]);
    }
    for (uint32_t n = 0; n < layout->chart->value_count; n++)
        svg_text(out, x_of(layout, n), y_of(0) + 18, "text-anchor=\"middle\"", "%u", n);
    svg_text(out, LEFT + layout->width / 2, y_of(0) + 40, "text-anchor=\"middle\"", "%s",
             layout->chart->x_label);
    svg_upright_text(out, LEFT - 46, y_of(TICKS / 2.0), "", layout->chart->bars_label);
    svg_upright_text(out, right + 54, y_of(TICKS / 2.0), "", layout->chart->lines_label);
}

static void end_with_value(struct buf *out, const char *element, const struct chart_series *series,
                           uint32_t n)
{
    AUTO_FREE char *tip = mem_printf("%s at %u: %.3f", series->name, n, series->values[n]);
    svg_end_with_tip(out, element, tip);
}

static void draw_bars(const struct layout *layout, const struct chart_series *series,
                      uint32_t index, double key_x)
{
    const char *colour = bar_colours[index % ARRAY_LENGTH(bar_colours)];
    double share = fmin(0.8, 200 * layout->chart->value_count / layout->width) / layout->bar_count;
    for (uint32_t n = 0; n < layout->chart->value_count; n++) {
        double start = n + (index - layout->bar_count / 2.0) * share;
        double top = y_of(series->values[n] / layout->steps[0]);
        buf_printf(layout->out,
                   "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"",
                   x_of(layout, start), top, x_of(layout, start + share) - x_of(layout, start) - 1,
                   y_of(0) - top, colour);
        end_with_value(layout->out, "rect", series, n);
    }
    buf_printf(layout->out, "<rect x=\"%.1f\" y=\"50\" width=\"14\" height=\"12\" fill=\"%s\"/>\n",
               key_x, colour);
}

static void draw_line(const struct layout *layout, const struct chart_series *series,
                      uint32_t index, double key_x)
{
    struct buf *out = layout->out;
    index %= ARRAY_LENGTH(line_styles);
    buf_printf(
        out, "<g fill=\"%s\"><polyline fill=\"none\" stroke=\"%s\" stroke-width=\"%.1f\" points=\"",
        line_styles[index].colour, line_styles[index].colour, line_styles[index].width);
    for (uint32_t n = 0; n < layout->chart->value_count; n++)
        buf_printf(out, "%.1f,%.1f ", x_of(layout, n), y_of(series->values[n] / layout->steps[1]));
    buf_add_text(out, "\"/>\n");
    for (uint32_t n = 0; n < layout->chart->value_count; n++) {
        buf_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"", x_of(layout, n),
                   y_of(series->values[n] / layout->steps[1]), line_styles[index].radius);
        end_with_value(out, "circle", series, n);
    }
    buf_printf(out, "<circle cx=\"%.1f\" cy=\"56\" r=\"%.1f\"/></g>\n", key_x + 7,
               line_styles[index].radius);
}

void chart_draw(struct buf *out, const struct chart *chart)
{
    struct layout layout = {out, chart, 0, {tick_step(chart, false), tick_step(chart, true)}, 0};
    for (uint32_t i = 0; i < chart->series_count; i++)
        layout.bar_count += !chart->series[i].is_line;
    layout.width = fmax(PLOT_WIDTH_MIN, 10.0 * layout.bar_count * chart->value_count);
    svg_begin(out, LEFT + layout.width + RIGHT, TOP + PLOT_HEIGHT + BOTTOM, chart->title);
    draw_axes(&layout);
    uint32_t drawn[2] = {0, 0};
    double key_x = LEFT;
    for (uint32_t i = 0; i < chart->series_count; i++) {
        const struct chart_series *series = &chart->series[i];
        (series->is_line ? draw_line : draw_bars)(&layout, series, drawn[series->is_line]++, key_x);
        svg_text(out, key_x + 19, 60, "", "%s", series->name);
        key_x += 38 + 6.5 * (double)strlen(series->name);
    }
    svg_end(out);
}
