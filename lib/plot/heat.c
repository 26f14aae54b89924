#include "plot/heat.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "plot/axis.h"
#include "plot/svg.h"

/* Each shade is darker than the last, so that the map also works in greyscale. */
static const char *const shades[] = {"#f5e98c", "#d3e583", "#aadb83", "#7ecd8d",
                                     "#54bb9b", "#35a5a6", "#278da9", "#2673a2",
                                     "#2a5993", "#2b407e", "#252a62", "#191640"};

enum { SHADES = ARRAY_LENGTH(shades), FIRST_DARK = 6, BLANK = SHADES, KEY_HEIGHT = 240 };

#define CRISP "shape-rendering=\"crispEdges\""

static struct axis fit_axis(const struct heat *heat)
{
    struct axis axis = {.unit = heat->unit};
    for (size_t i = 0; i < heat->rows * heat->columns; i++)
        if (heat->values[i] > 0)
            axis_include(&axis, heat->values[i]);
    if (heat->unit == UNIT_SHARE || !axis.count) {
        axis_include(&axis, 0);
        axis_include(&axis, 1);
    }
    axis_fit(&axis, 7);
    return axis;
}

static size_t shade_of(const struct axis *axis, double value)
{
    return value > 0 ? MIN((size_t)(axis_place(axis, value) * SHADES), SHADES - 1) : BLANK;
}

static struct tiles_box cells_at(const struct heat *heat, struct tiles_box box, size_t row,
                                 size_t column, size_t count)
{
    double width = box.width / (double)heat->columns;
    double height = box.height / (double)heat->rows;
    return (struct tiles_box){box.left + (double)column * width, box.top + (double)row * height,
                              (double)count * width, height};
}

static void draw_cells(struct buf *out, const struct heat *heat, const struct axis *axis,
                       struct tiles_box box)
{
    struct tiles tiles = {0};
    for (size_t row = 0; row < heat->rows; row++) {
        const double *values = &heat->values[row * heat->columns];
        for (size_t first = 0, end = 1; first < heat->columns; first = end++) {
            size_t shade = shade_of(axis, values[first]);
            while (end < heat->columns && shade_of(axis, values[end]) == shade)
                end++;
            if (shade != BLANK)
                tiles_add(&tiles, shade, cells_at(heat, box, row, first, end - first));
        }
    }
    tiles_finish(&tiles, shades, CRISP, out);
    tiles_draw_one(out, box, "none", "stroke=\"#888\"");
}

static void draw_values(struct buf *out, const struct heat *heat, const struct axis *axis,
                        struct tiles_box box)
{
    for (size_t i = 0; i < heat->rows * heat->columns; i++) {
        struct tiles_box cell = cells_at(heat, box, i / heat->columns, i % heat->columns, 1);
        if (heat->values[i] > 0 && cell.width >= svg_text_width("0.00M") + 6 && cell.height >= 14)
            svg_text(out, cell.left + cell.width / 2, cell.top + cell.height / 2 + 4,
                     shade_of(axis, heat->values[i]) < FIRST_DARK
                         ? "text-anchor=\"middle\""
                         : "text-anchor=\"middle\" fill=\"white\"",
                     "%s", unit_format(heat->values[i], heat->unit).text);
    }
}

static void draw_key(struct buf *out, const char *label, const struct axis *axis,
                     struct tiles_box box)
{
    struct tiles tiles = {0};
    double bottom = box.top + box.height;
    double step = box.height / SHADES;
    for (size_t shade = 0; shade < SHADES; shade++)
        tiles_add(
            &tiles, shade,
            (struct tiles_box){box.left, bottom - (double)(shade + 1) * step, box.width, step});
    tiles_finish(&tiles, shades, CRISP, out);
    for (const struct axis_tick *tick = axis->ticks; tick < axis->ticks + axis->tick_count; tick++)
        svg_text(out, box.left + box.width + 5,
                 bottom - axis_place(axis, tick->value) * box.height + 4, "", "%s",
                 tick->label.text);
    svg_upright_text(out, box.left + box.width + 60, box.top + box.height / 2, "", label);
}

void heat_draw(struct buf *out, const struct heat *heat, struct tiles_box box)
{
    struct axis axis = fit_axis(heat);
    draw_cells(out, heat, &axis, box);
    draw_values(out, heat, &axis, box);
    draw_key(
        out, heat->label, &axis,
        (struct tiles_box){box.left + box.width + 16, box.top, 14, fmin(box.height, KEY_HEIGHT)});
}
