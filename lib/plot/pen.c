#include "plot/pen.h"

#include "base/mem.h"
#include "plot/svg.h"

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

void pen_begin_line(struct buf *out, size_t series)
{
    buf_printf(out,
               "<path fill=\"none\" stroke=\"%s\" stroke-width=\"1.8\" stroke-dasharray=\"%s\" "
               "stroke-linejoin=\"round\" d=\"",
               colour_of(series), dashes[series % ARRAY_LENGTH(dashes)]);
}

void pen_draw_error_bar(struct buf *out, size_t series, double x, double y_low, double y_high)
{
    buf_printf(out, "<path fill=\"none\" stroke=\"%s\" d=\"M%.1f %.1fh6m-3 0V%.1fm-3 0h6\"/>\n",
               colour_of(series), x - 3, y_low, y_high);
}

void pen_draw_marker(struct buf *out, size_t series, double x, double y, bool hollow,
                     const char *tip)
{
    buf_printf(out, "<path fill=\"%s\" stroke=\"%s\" d=\"M%.1f %.1f%s\"",
               hollow ? "white" : colour_of(series), colour_of(series), x, y,
               shapes[series % ARRAY_LENGTH(shapes)]);
    svg_end_with_tip(out, "path", tip);
}
