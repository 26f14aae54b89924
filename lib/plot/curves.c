#include "plot/curves.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "plot/panel.h"
#include "plot/pen.h"
#include "plot/svg.h"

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

struct curves {
    char *title;
    struct panel *panels;
    size_t panel_count;
    char **series;
    size_t series_count;
    char **notes;
    size_t note_count;
};

/* What the legend shows of a series. */
struct legend_entry {
    bool line;
    bool marker;
};

static char *copy(const char *text)
{
    return mem_strdup(text ? text : "");
}

/* Returns the index of `name` in a list, after adding it if it is new. */
static size_t intern(char ***names, size_t *count, const char *name)
{
    for (size_t i = 0; i < *count; i++)
        if (strcmp((*names)[i], name) == 0)
            return i;
    *mem_append(*names, *count) = mem_strdup(name);
    return *count - 1;
}

static void free_names(char **names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(names[i]);
    free(names);
}

struct curves *curves_create(const char *title)
{
    struct curves *curves = mem_new(struct curves);
    curves->title = copy(title);
    return curves;
}

static void free_panel(const struct panel *panel)
{
    free((char *)panel->options.title);
    free((char *)panel->options.x.label);
    free((char *)panel->options.y.label);
    free_names(panel->categories, panel->category_count);
    free(panel->points);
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
    intern(&curves->series, &curves->series_count, name);
}

void curves_add_point(struct curves *curves, const char *series, struct curves_point point)
{
    if (!isfinite(point.x) || !isfinite(point.y))
        return;
    if (!isfinite(point.low) || !isfinite(point.high))
        point.low = point.high = 0;
    struct panel *panel = &curves->panels[curves->panel_count - 1];
    *mem_append(panel->points, panel->point_count) =
        (struct panel_point){intern(&curves->series, &curves->series_count, series), point};
}

double curves_place(struct curves *curves, const char *name)
{
    struct panel *panel = &curves->panels[curves->panel_count - 1];
    return (double)intern(&panel->categories, &panel->category_count, name);
}

void curves_add_note(struct curves *curves, const char *note)
{
    intern(&curves->notes, &curves->note_count, note);
}

static struct legend_entry *list_legend_entries(const struct curves *curves)
{
    struct legend_entry *entries = mem_array(struct legend_entry, curves->series_count);
    for (size_t p = 0; p < curves->panel_count; p++) {
        const struct panel *panel = &curves->panels[p];
        for (size_t i = 0; i < panel->point_count; i++) {
            entries[panel->points[i].series].line |= panel->options.style != CURVES_POINTS;
            entries[panel->points[i].series].marker |= panel->options.style != CURVES_STEPS;
        }
    }
    return entries;
}

static void draw_legend_entry(struct buf *out, size_t series, struct legend_entry entry,
                              const char *name, struct tiles_box box)
{
    if (entry.line) {
        pen_begin_line(out, series);
        buf_printf(out, "M%.1f %.1fh%d\"/>\n", box.left, box.top + 8, SAMPLE_WIDTH);
    }
    if (entry.marker)
        pen_draw_marker(out, series, box.left + SAMPLE_WIDTH / 2.0, box.top + 8, false, name);
    svg_fitted_text(out, box.left + SAMPLE_WIDTH + 6, box.top + 12, box.width - SAMPLE_WIDTH - 6,
                    "", name);
}

/* Draws the legend and the notes from `top` down, and returns where they end. */
static double draw_legend(struct buf *out, const struct curves *curves, double top, double width)
{
    struct legend_entry *entries = list_legend_entries(curves);
    double room = width - 2 * MARGIN;
    double widest = 0;
    for (size_t i = 0; i < curves->series_count; i++)
        widest = fmax(widest, fmin(room, SAMPLE_WIDTH + 20 + svg_text_width(curves->series[i])));
    struct tiles_box box = {width, top - LINE_HEIGHT, widest, LINE_HEIGHT};
    for (size_t i = 0; i < curves->series_count; i++) {
        if (!(entries[i].line || entries[i].marker) || !*curves->series[i])
            continue;
        box.left += widest;
        if (box.left + widest > width - MARGIN)
            box = (struct tiles_box){MARGIN, box.top + LINE_HEIGHT, widest, LINE_HEIGHT};
        draw_legend_entry(out, i, entries[i], curves->series[i], box);
    }
    for (size_t i = 0; i < curves->note_count; i++) {
        box.top += LINE_HEIGHT;
        svg_fitted_text(out, MARGIN, box.top + 12, room, "fill=\"#666\"", curves->notes[i]);
    }
    free(entries);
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
    struct buf body = {0};
    struct tiles_box box = {.width = total / (double)columns, .height = PANEL_HEIGHT};
    double top = draw_legend(&body, curves, TITLE_HEIGHT, total);
    for (size_t i = 0; i < count; i++) {
        size_t row = i / columns;
        box.left = box.width * (double)(i % columns);
        box.top = top + PANEL_HEIGHT * (double)row;
        panel_draw(&body, &curves->panels[i], box, curves->series, curves->series_count);
    }
    svg_begin(out, total, box.top + PANEL_HEIGHT + 6, curves->title);
    buf_add(out, buf_span(&body));
    svg_end(out);
    buf_free(&body);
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
    free_names(curves->series, curves->series_count);
    free_names(curves->notes, curves->note_count);
    free(curves->title);
    free(curves);
    return has_points;
}
