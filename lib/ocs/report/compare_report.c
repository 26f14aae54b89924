#include "ocs/report/compare_report.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/text_table.h"
#include "ocs/plural.h"
#include "plot/curves.h"

struct column {
    const char *heading;
    const char *key;
    const char *inner_key; /* or NULL */
    enum unit unit;
    int digits; /* after the point of a plain number, and significant in any other */
    bool is_drawn;
};

static const struct column day_column = {"day", "day_ns", NULL, UNIT_SECONDS, 6, false};

static const struct column plan_columns[] = {
    {"total", "total_ns", NULL, UNIT_SECONDS, 4, true},
    {"bound", "lower_bound_ns", NULL, UNIT_SECONDS, 4, false},
    {"ratio", "ratio", NULL, UNIT_PLAIN, 3, true},
    {"days", "day_count", NULL, UNIT_PLAIN, 0, true},
    {"duty cycle", "duty_cycle", NULL, UNIT_SHARE, 3, true},
    {"utilization", "utilization", NULL, UNIT_SHARE, 3, false},
    {0},
};

static const struct column sim_columns[] = {
    {"makespan", "makespan_s", NULL, UNIT_SECONDS, 4, false},
    {"speed-up", "speedup", NULL, UNIT_PLAIN, 3, true},
    {"mean fct", "fct_s", "mean", UNIT_SECONDS, 3, true},
    {"p50 fct", "fct_s", "p50", UNIT_SECONDS, 3, false},
    {"p99 fct", "fct_s", "p99", UNIT_SECONDS, 3, true},
    {"utilization", "utilization", NULL, UNIT_SHARE, 3, false},
    {"longest wait", "longest_wait_s", NULL, UNIT_SECONDS, 3, true},
    {0},
};

static const struct column *columns_of(const json_t *comparison)
{
    const char *mode = json_string_value(json_object_get(comparison, "mode"));
    return strcmp(mode, "sim") == 0 ? sim_columns : plan_columns;
}

/* Times are in seconds, and what is missing is no number. */
static double figure_of(const json_t *result, const struct column *column)
{
    const json_t *value = json_object_get(result, column->key);
    if (column->inner_key)
        value = json_object_get(value, column->inner_key);
    if (!json_is_number(value))
        return NAN;
    return json_number_value(value) / (strstr(column->key, "_ns") ? SECOND : 1);
}

/* The caller frees it. */
static char *name_of(const json_t *result)
{
    const char *algo = json_string_value(json_object_get(result, "algo"));
    double ratio = json_number_value(json_object_get(result, "oversubscription"));
    return strcmp(algo, "packet") == 0 ? mem_printf("packet %g:1", ratio) : mem_strdup(algo);
}

static void add_cell(struct buf *row, const json_t *result, const struct column *column)
{
    double figure = figure_of(result, column);
    if (column->unit == UNIT_PLAIN && isfinite(figure))
        buf_printf(row, "\t%.*f", column->digits, figure);
    else
        buf_printf(row, "\t%s", unit_format_to(figure, column->unit, column->digits).text);
}

/* The lowest and highest of the days. Both are no number if no result has one. */
static void find_days(const json_t *results, double *first, double *last)
{
    *first = *last = NAN;
    for (size_t i = 0; i < json_array_size(results); i++) {
        *first = fmin(*first, figure_of(json_array_get(results, i), &day_column));
        *last = fmax(*last, figure_of(json_array_get(results, i), &day_column));
    }
}

void standings_write(struct buf *out, const json_t *comparison)
{
    const json_t *results = json_object_get(comparison, "results");
    double first = 0, last = 0;
    find_days(results, &first, &last);
    bool has_days = isfinite(first);
    struct buf layout = {0}, row = {0};
    buf_add_text(&layout, has_days ? "lr" : "l");
    buf_add_text(&row, has_days ? "algorithm\tday" : "algorithm");
    for (const struct column *column = columns_of(comparison); column->key; column++) {
        buf_add_byte(&layout, 'r');
        buf_printf(&row, "\t%s", column->heading);
    }
    struct text_table table = {.layout = buf_text(&layout)};
    text_table_add(&table, "%s", buf_text(&row));
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        char *name = name_of(result);
        row.size = 0;
        if (has_days)
            add_cell(&row, result, &day_column);
        for (const struct column *column = columns_of(comparison); column->key; column++)
            add_cell(&row, result, column);
        text_table_add(&table, "%s%s", name, buf_text(&row));
        free(name);
    }
    text_table_finish(&table, out);
    buf_free(&layout);
    buf_free(&row);
}

static void add_point(struct curves *curves, const char *name, double x, double y)
{
    curves_add_point(curves, name, (struct curves_point){.x = x, .y = y, .low = y, .high = y});
}

static void draw_panel(struct curves *curves, const json_t *results, const struct column *column)
{
    double first = 0, last = 0;
    find_days(results, &first, &last);
    bool sweeps = first < last;
    curves_add_panel(curves,
                     &(struct curves_panel){.x = {sweeps ? "day" : NULL, UNIT_SECONDS},
                                            .y = {column->heading, column->unit},
                                            .style = sweeps ? CURVES_LINES : CURVES_POINTS});
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        char *name = name_of(result);
        double day = figure_of(result, &day_column);
        double figure = figure_of(result, column);
        if (!sweeps) {
            add_point(curves, name, curves_place(curves, name), figure);
        } else if (isfinite(day)) {
            add_point(curves, name, day, figure);
        } else {
            add_point(curves, name, first, figure);
            add_point(curves, name, last, figure);
        }
        free(name);
    }
}

void standings_draw(struct buf *out, const json_t *comparison)
{
    double night = json_number_value(json_object_get(comparison, "night_ns")) / SECOND;
    double rate = json_number_value(json_object_get(comparison, "rate_bps"));
    json_int_t ports = json_integer_value(json_object_get(comparison, "ports"));
    char *title = mem_printf("%s compared on %lld port%s at %sb/s, with nights of %s",
                             columns_of(comparison) == sim_columns ? "Schedulers" : "Planners",
                             ports, plural((uint64_t)ports), unit_format(rate, UNIT_PLAIN).text,
                             unit_format(night, UNIT_SECONDS).text);
    struct curves *curves = curves_create(title);
    for (const struct column *column = columns_of(comparison); column->key; column++)
        if (column->is_drawn)
            draw_panel(curves, json_object_get(comparison, "results"), column);
    curves_finish(curves, 2, out);
    free(title);
}
