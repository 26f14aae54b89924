#include "plot/curves.h"

#include <math.h>

#include "base/mem.h"
#include "plot/svg.h"

enum { LEFT = 84, TOP = 56, WIDTH = 560, HEIGHT = 360, KEY = 200, BOTTOM = 56, X_TICKS = 5 };

/* Okabe and Ito's colours, with a dash each for pages in grey. */
static const struct {
    const char *colour;
    const char *dashes;
} pens[] = {{"#0072b2", "none"}, {"#d55e00", "none"}, {"#009e73", "none"},
            {"#cc79a7", "7 3"},  {"#e69f00", "7 3"},  {"#222", "2 3"}};

struct frame {
    struct buf *out;
    const struct curves *curves;
    int lowest; /* powers of ten */
    int highest;
};

static double x_of(const struct frame *frame, double x)
{
    return LEFT + WIDTH * x / frame->curves->x_max;
}

static double y_of(const struct frame *frame, double y)
{
    return TOP + HEIGHT * (frame->highest - log10(y)) / (frame->highest - frame->lowest);
}

static struct frame frame_around(struct buf *out, const struct curves *curves)
{
    double least = curves->lines[0].points[0].y;
    double most = least;
    for (const struct curves_line *line = curves->lines; line < curves->lines + curves->line_count;
         line++) {
        for (size_t i = 0; i < line->count; i++) {
            least = fmin(least, line->points[i].y);
            most = fmax(most, line->points[i].y);
        }
    }
    return (struct frame){out, curves, (int)floor(log10(least)), (int)floor(log10(most)) + 1};
}

static void draw_axes(const struct frame *frame)
{
    struct buf *out = frame->out;
    for (int power = frame->lowest; power <= frame->highest; power++) {
        double value = pow(10, power);
        for (int step = 1; step < (power < frame->highest ? 10 : 2); step++)
            buf_printf(out, "<path d=\"M%d %.1fh%d\" stroke=\"%s\"/>\n", LEFT,
                       y_of(frame, value * step), WIDTH,
                       step > 1                ? "#eee"
                       : power > frame->lowest ? "#bbb"
                                               : "#222");
        svg_text(out, LEFT - 8, y_of(frame, value) + 4, "text-anchor=\"end\"", "%.10g", value);
    }
    for (int tick = 0; tick <= X_TICKS; tick++) {
        double x = frame->curves->x_max * tick / X_TICKS;
        svg_text(out, x_of(frame, x), TOP + HEIGHT + 18, "text-anchor=\"middle\"", "%g", x);
    }
    svg_text(out, LEFT + WIDTH / 2.0, TOP + HEIGHT + 42, "text-anchor=\"middle\"", "%s",
             frame->curves->x_label);
    svg_upright_text(out, 22, TOP + HEIGHT / 2.0, "", frame->curves->y_label);
}

static void draw_line(const struct frame *frame, size_t index)
{
    struct buf *out = frame->out;
    const struct curves_line *line = &frame->curves->lines[index];
    const char *colour = pens[index % ARRAY_LENGTH(pens)].colour;
    double key_y = TOP + 12 + 22 * (double)index;
    buf_printf(out,
               "<path fill=\"none\" stroke=\"%s\" stroke-width=\"2\" stroke-dasharray=\"%s\" "
               "d=\"M%d %.1fh28",
               colour, pens[index % ARRAY_LENGTH(pens)].dashes, LEFT + WIDTH + 16, key_y);
    for (size_t i = 0; i < line->count; i++)
        buf_printf(out, "%c%.1f %.1f", i ? 'L' : 'M', x_of(frame, line->points[i].x),
                   y_of(frame, line->points[i].y));
    buf_add_text(out, "\"/>\n");
    for (const struct curves_point *at = line->points; at < line->points + line->count; at++) {
        char *tip = mem_printf("%s at %g: %g", line->name, at->x, at->y);
        buf_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"", x_of(frame, at->x),
                   y_of(frame, at->y), colour);
        svg_end_with_tip(out, "circle", tip);
        free(tip);
    }
    svg_text(out, LEFT + WIDTH + 50, key_y + 4, "", "%s", line->name);
}

void curves_draw(struct buf *out, const struct curves *curves)
{
    struct frame frame = frame_around(out, curves);
    svg_begin(out, LEFT + WIDTH + KEY, TOP + HEIGHT + BOTTOM, curves->title);
    draw_axes(&frame);
    for (size_t i = 0; i < curves->line_count; i++)
        draw_line(&frame, i);
    svg_end(out);
}
