#include "study/goal_chart.h"

#include <math.h>

#include "base/mem.h"
#include "plot/curves.h"
#include "study/size_search.h"

/* The part of the axis that is drawn. */
struct window {
    double low;
    double high;
};

static double x_of(const struct advice *advice, const struct advice_pick *pick)
{
    return study_value(pick->run, advice->axis)->number;
}

/* Returns the log's own machine in nodes like those of the answer, or NAN. */
static double today_of(const struct advice *advice, const struct advice_case *one)
{
    const struct result_figures *log = advice_baseline(one);
    return log && advice_is_about_nodes(advice)
               ? log->baseline.nodes * log->baseline.slots / log->slots
               : NAN;
}

static struct curves *start(const struct advice *advice, const struct advice_case *one,
                            const char *title, enum axis_scale scale)
{
    struct curves *curves = curves_create(title);
    const struct study_setting *axis = study_setting(advice->study, advice->axis);
    const struct result_figures *log = advice_baseline(one);
    const char *x =
        log && log->slots == 1 && advice_is_about_nodes(advice) ? "processors" : axis->name;
    curves_add_panel(curves,
                     &(struct curves_panel){.x = {x, axis->unit, AXIS_AUTO},
                                            .y = {advice->goal_name, advice->goal.unit, scale}});
    /* How far below the goal a value lies is of no interest. */
    curves_compress_below(curves, advice->goal.limit / 10);
    AUTO_FREE char *goal =
        mem_printf("goal: %s", unit_format_to(advice->goal.limit, advice->goal.unit, 6).text);
    curves_mark_y(curves, advice->goal.limit, goal);
    return curves;
}

static void add_steps(struct curves *curves, const struct advice *advice,
                      const struct advice_steps *steps, struct window window)
{
    study_set scheduler = study_find(advice->study, span_of("scheduler"));
    AUTO_FREE char *name =
        study_label(advice->study, steps->each[0].run, advice->choices ?: scheduler);
    for (const struct advice_pick *step = steps->each; step < steps->each + steps->count; step++) {
        double x = x_of(advice, step);
        if (x < window.low || x > window.high)
            continue;
        curves_add_point(curves, name,
                         (struct curves_point){x, step->value, .hollow = step->overloaded});
        if (step->overloaded)
            curves_add_note(curves, "A hollow marker has an overloaded run.");
    }
}

static void mark_answer(struct curves *curves, const struct advice *advice,
                        const struct advice_case *one)
{
    const struct advice_pick *best = &one->picks[0];
    AUTO_FREE char *label = mem_printf("%s: %s", best->met ? "answer" : "nearest",
                                       study_value(best->run, advice->axis)->text);
    curves_mark_x(curves, x_of(advice, best), label);
}

/* The window holds the answer with a step on each side, and the log's own machine. */
static struct window choose_window(const struct advice *advice, const struct advice_case *one)
{
    if (!one->picks[0].met || !advice_is_about_size(advice))
        return (struct window){-INFINITY, INFINITY};
    double answer = x_of(advice, &one->picks[0]);
    double today = today_of(advice, one);
    struct window window = {fmin(answer / 2, today), fmax(1.4 * answer, today)};
    if (one->below)
        window.low = fmin(window.low, x_of(advice, one->below));
    double next = NAN;
    for (size_t i = 0; i < one->steps.count; i++)
        if (x_of(advice, &one->steps.each[i]) > answer)
            next = fmin(next, x_of(advice, &one->steps.each[i]));
    window.high = fmax(window.high, fmax(next, answer + SIZE_SEARCH_NEIGHBOURS));
    return window;
}

static void add_today(struct curves *curves, const struct advice *advice,
                      const struct advice_case *one)
{
    double today = today_of(advice, one);
    if (isnan(today))
        return;
    AUTO_FREE char *label = mem_printf("today: %.10g", round(10 * today) / 10);
    curves_mark_x(curves, today, label);
    curves_add_point(
        curves, "recorded in the log",
        (struct curves_point){
            .x = today,
            .y = advice_goal_among(&advice->goal, &advice_baseline(one)->recorded.wait_s)});
}

void goal_chart_draw(struct buf *out, const struct advice *advice, const struct advice_case *one)
{
    AUTO_FREE char *title = mem_printf("The %s as the %s grows", advice->goal_name,
                                       advice_is_about_size(advice) ? "cluster" : "load");
    /* A linear axis would press the goal against its bottom. */
    bool is_wide = advice->goal.limit > 0 &&
                   group_any_above(one->runs, advice->goal.figure, 4 * advice->goal.limit);
    struct curves *curves = start(advice, one, title, is_wide ? AXIS_LOG : AXIS_AUTO);
    struct window window = choose_window(advice, one);
    AUTO(group_free) struct groups candidates = group_split(one->runs, advice->choices);
    for (size_t i = 0; i < candidates.count; i++) {
        struct advice_steps steps = advice_list_steps(advice, &candidates.groups[i]);
        add_steps(curves, advice, &steps, window);
        free(steps.each);
    }
    add_today(curves, advice, one);
    mark_answer(curves, advice, one);
    curves_finish(curves, 1, out);
}

void goal_chart_draw_neighbours(struct buf *out, const struct advice *advice,
                                const struct advice_case *one)
{
    double answer = x_of(advice, &one->picks[0]);
    struct window window = {0.95 * answer, 1.05 * answer};
    size_t inside = 0;
    for (size_t i = 0; i < one->steps.count; i++) {
        double x = x_of(advice, &one->steps.each[i]);
        inside += x >= window.low && x <= window.high;
    }
    if (!advice_is_about_nodes(advice) || !one->picks[0].met ||
        inside <= 2 * SIZE_SEARCH_NEIGHBOURS)
        return;
    struct curves *curves = start(advice, one, "The sizes next to the answer", AXIS_LINEAR);
    add_steps(curves, advice, &one->steps, window);
    mark_answer(curves, advice, one);
    curves_finish(curves, 1, out);
}
