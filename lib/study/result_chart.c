#include "study/result_chart.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "io/escape.h"

struct term {
    char *path;
    char *label;
    enum unit unit;
    char *parent;    /* what precedes a ".*" in the path, or NULL */
    json_t *members; /* the keys that the "*" stands for */
};

struct drawing {
    const struct study *study;
    const struct study_group *runs;
    const struct result_chart *figure;
    struct curves *curves;
    struct term x;
    study_set x_setting;
    study_set series;
    bool x_is_name;
    struct term *terms;
    size_t term_count;
};

/* Returns what `path` leads to in the first result that has it, or NULL. */
static json_t *find_first(const struct study_group *runs, const char *path, enum unit *unit)
{
    for (size_t i = 0; i < runs->count; i++) {
        json_t *found = result_path_find(runs->runs[i]->result->document, path, unit);
        if (found && !json_is_null(found))
            return found;
    }
    return NULL;
}

static struct group_quartiles measure_path(const struct study_group *runs, const char *path)
{
    AUTO_FREE double *values = mem_array(double, runs->count);
    for (size_t i = 0; i < runs->count; i++) {
        const json_t *value = result_path_find(runs->runs[i]->result->document, path, NULL);
        values[i] = json_is_number(value) ? json_number_value(value) : NAN;
    }
    return group_quartiles_of(values, runs->count);
}

static struct term term_of(const char *text)
{
    const char *equals = strchrnul(text, '=');
    struct term term = {.path = mem_strndup(text, (size_t)(equals - text))};
    AUTO_FREE char *label = *equals ? mem_strdup(equals + 1) : result_path_name(term.path, ' ');
    term.label = escape_to_name(span_of(label));
    const char *star = strstr(term.path, ".*");
    term.parent = star ? mem_strndup(term.path, (size_t)(star - term.path)) : NULL;
    return term;
}

static void free_term(const struct term *term)
{
    free(term->path);
    free(term->label);
    free(term->parent);
    json_decref(term->members);
}

static char *path_of_member(const struct term *term, const char *member)
{
    return mem_printf("%s.%s%s", term->parent, member, term->path + strlen(term->parent) + 2);
}

static bool find_members(const struct study_group *runs, struct term *term)
{
    term->members = json_object();
    for (size_t i = 0; i < runs->count; i++)
        json_object_update(term->members,
                           result_path_find(runs->runs[i]->result->document, term->parent, NULL));
    bool found = false;
    const char *member = NULL;
    json_t *value = NULL;
    json_object_foreach (term->members, member, value) {
        AUTO_FREE char *path = path_of_member(term, member);
        const json_t *number = find_first(runs, path, &term->unit);
        found |= json_is_number(number);
    }
    return found;
}

static bool find_term(const struct drawing *drawing, struct term *term, struct error *error)
{
    const json_t *found = find_first(drawing->runs, term->path, &term->unit);
    if (drawing->figure->is_cdf)
        return json_is_array(json_object_get(found, "cdf")) ||
               error_input(error, "no result has a distribution '%s', such as wait_s", term->path);
    if (term->parent ? find_members(drawing->runs, term) : json_is_number(found))
        return true;
    return error_input(error, "no result has a number '%s', such as wait_s.p99", term->path);
}

static study_set x_setting_of(const struct study *study, const struct result_chart *figure)
{
    return figure->x ? study_find(study, (struct span){figure->x, strcspn(figure->x, "=")}) : 0;
}

study_set result_chart_on_x(const struct study *study, const struct result_chart *figure)
{
    study_set named = x_setting_of(study, figure);
    return named || !figure->x ? named : study->roles[STUDY_LOAD];
}

static bool find_x(struct drawing *drawing, struct error *error)
{
    drawing->x = term_of(drawing->figure->x ? drawing->figure->x : "");
    study_set one = drawing->x_setting = x_setting_of(drawing->study, drawing->figure);
    if (!one)
        return !drawing->figure->x || find_term(drawing, &drawing->x, error);
    drawing->x.unit = study_setting(drawing->study, one)->unit;
    for (size_t i = 0; i < drawing->runs->count; i++)
        drawing->x_is_name |= isnan(study_value(drawing->runs->runs[i], one)->number);
    return true;
}

static void add_point(const struct drawing *drawing, const char *series, double x,
                      const struct study_group *runs, const char *path)
{
    struct group_quartiles y = measure_path(runs, path);
    bool hollow = group_overloaded(runs) > 0;
    curves_add_point(drawing->curves, series,
                     (struct curves_point){x, y.p50, y.p25, y.p75, hollow});
    if (hollow)
        curves_add_note(drawing->curves, "A hollow marker has an overloaded run.");
    if (y.p25 < y.p75)
        curves_add_note(drawing->curves, "Markers are medians, and whiskers reach the quartiles.");
}

static int compare_by_setting(const void *first, const void *second, void *setting)
{
    const struct study_group *groups[] = {first, second};
    double a = study_value(groups[0]->runs[0], *(study_set *)setting)->number;
    double b = study_value(groups[1]->runs[0], *(study_set *)setting)->number;
    return (a > b) - (a < b);
}

/* If x is a measured value, each scenario is a point, in the order in which they were run. */
static void add_line(const struct drawing *drawing, const char *series,
                     const struct study_group *runs, const struct term *term)
{
    study_set setting = drawing->x_setting;
    const struct study *study = drawing->study;
    AUTO(group_free)
    struct groups points =
        group_split(runs, setting ? setting : study->varying & ~study->roles[STUDY_SEED]);
    if (setting && !drawing->x_is_name)
        qsort_r(points.groups, points.count, sizeof *points.groups, compare_by_setting, &setting);
    for (size_t i = 0; i < points.count; i++) {
        const struct study_group *point = &points.groups[i];
        const struct study_value *value = setting ? study_value(point->runs[0], setting) : NULL;
        double x = !value               ? measure_path(point, drawing->x.path).p50
                   : drawing->x_is_name ? curves_place(drawing->curves, value->text)
                                        : value->number;
        add_point(drawing, series, x, point, term->path);
    }
}

static void add_members(const struct drawing *drawing, const char *series,
                        const struct study_group *runs, const struct term *term)
{
    const char *member = NULL;
    json_t *value = NULL;
    json_object_foreach (term->members, member, value) {
        AUTO_FREE char *path = path_of_member(term, member);
        AUTO_FREE char *words = result_path_name(member, ' ');
        AUTO_FREE char *name = escape_to_name(span_of(words));
        add_point(drawing, series, curves_place(drawing->curves, name), runs, path);
    }
}

static double percentile_of(json_t *result, const char *path, size_t index, const json_t *percent)
{
    const json_t *cdf = json_object_get(result_path_find(result, path, NULL), "cdf");
    const json_t *value = json_array_get(cdf, index);
    const json_t *own = json_array_get(json_object_get(result, "cdf_percent"), index);
    return json_is_number(value) && json_is_number(own) &&
                   json_number_value(own) == json_number_value(percent)
               ? json_number_value(value)
               : NAN;
}

static void add_cdf(const struct drawing *drawing, const char *series,
                    const struct study_group *runs, const struct term *term)
{
    const json_t *percents = find_first(runs, "cdf_percent", NULL);
    AUTO_FREE double *values = mem_array(double, runs->count);
    for (size_t n = 0; n < json_array_size(percents); n++) {
        const json_t *percent = json_array_get(percents, n);
        for (size_t i = 0; i < runs->count; i++)
            values[i] = percentile_of(runs->runs[i]->result->document, term->path, n, percent);
        struct curves_point point = {.x = group_quartiles_of(values, runs->count).p50};
        if (n == 0)
            curves_add_point(drawing->curves, series, point);
        point.y = json_number_value(percent) / 100;
        curves_add_point(drawing->curves, series, point);
    }
    if (runs->count > 1)
        curves_add_note(drawing->curves, "Each percentile is the median of several runs.");
}

static char *name_series(const struct drawing *drawing, const struct study_run *run,
                         const struct term *term)
{
    AUTO_FREE char *label = study_label(drawing->study, run, drawing->series);
    const char *value = drawing->figure->values_are_series ? term->label : NULL;
    return mem_printf("%s%s%s", label, value && *label ? ": " : "", value ?: "");
}

static void add_term(const struct drawing *drawing, const struct study_group *runs,
                     const struct term *term)
{
    AUTO(group_free) struct groups series = group_split(runs, drawing->series);
    for (size_t i = 0; i < series.count; i++) {
        AUTO_FREE char *name = name_series(drawing, series.groups[i].runs[0], term);
        (drawing->figure->is_cdf ? add_cdf
         : term->parent          ? add_members
                                 : add_line)(drawing, name, &series.groups[i], term);
    }
}

static void add_panel(const struct drawing *drawing, const struct study_group *runs,
                      const struct term *terms, size_t count)
{
    const struct result_chart *figure = drawing->figure;
    AUTO_FREE char *title = study_label(drawing->study, runs->runs[0], figure->panels);
    struct curves_panel panel = {
        title,
        {drawing->x.label, drawing->x.unit, figure->x_scale},
        {count == 1 ? terms->label : NULL, terms->unit, figure->y_scale},
        figure->is_scatter || drawing->x_is_name || terms->parent ? CURVES_POINTS : CURVES_LINES};
    if (figure->is_cdf) {
        panel.x = (struct curves_axis){panel.y.label, terms->unit, figure->x_scale};
        panel.y = (struct curves_axis){"share of tasks", UNIT_SHARE, figure->y_scale};
        panel.style = CURVES_STEPS;
    }
    curves_add_panel(drawing->curves, &panel);
    for (size_t i = 0; i < count; i++)
        add_term(drawing, runs, &terms[i]);
}

static bool draw(struct drawing *drawing, struct buf *out)
{
    const struct result_chart *figure = drawing->figure;
    AUTO_FREE char *title = escape_to_name(span_of(figure->title));
    drawing->curves = curves_create(title);
    /* Declare the series of the whole study, so that each looks the same in every chart. */
    AUTO(group_free) struct groups series = group_split(&drawing->study->all, drawing->series);
    for (size_t i = 0; i < series.count; i++) {
        AUTO_FREE char *name = name_series(drawing, series.groups[i].runs[0], drawing->terms);
        curves_add_series(drawing->curves, name);
    }
    AUTO(group_free) struct groups panels = group_split(drawing->runs, figure->panels);
    size_t step = figure->values_are_series ? drawing->term_count : 1;
    for (size_t first = 0; first < drawing->term_count; first += step)
        for (size_t i = 0; i < panels.count; i++)
            add_panel(drawing, &panels.groups[i], &drawing->terms[first], step);
    size_t columns = panels.count > 1 && step < drawing->term_count ? panels.count : 0;
    return curves_finish(drawing->curves, columns, out);
}

bool result_chart_draw(struct buf *out, const struct study *study, const struct study_group *runs,
                       const struct result_chart *figure, struct error *error)
{
    struct drawing drawing = {.study = study, .runs = runs, .figure = figure};
    bool valid = find_x(&drawing, error);
    drawing.series = figure->series & ~drawing.x_setting;
    for (const char *const *value = figure->values; valid && *value; value++) {
        struct term *term = mem_append(drawing.terms, drawing.term_count);
        *term = term_of(*value);
        valid = find_term(&drawing, term, error);
        if (valid && !figure->is_cdf && !figure->x == !term->parent)
            valid = error_input(error, "'%s' needs either --x, or a * in its path", term->path);
    }
    valid = valid && ((drawing.terms && draw(&drawing, out)) ||
                      error_input(error, "no result has all that the chart needs"));
    for (size_t i = 0; drawing.terms && i < drawing.term_count; i++)
        free_term(&drawing.terms[i]);
    free(drawing.terms);
    free_term(&drawing.x);
    return valid;
}
