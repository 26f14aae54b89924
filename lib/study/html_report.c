#include "study/html_report.h"

#include "base/mem.h"
#include "base/words.h"
#include "plot/page.h"
#include "study/answer.h"
#include "study/goal_chart.h"
#include "study/html_lead.h"
#include "study/result_chart.h"

/* More charts than these make a page that nobody reads, and that a browser is slow to show. */
enum { CASES_MAX = 8, SERIES_MAX = 48 };

#define VALUES(...) ((const char *const[]){__VA_ARGS__, NULL})

struct section {
    struct buf *out;
    const struct advice *advice;
    const struct study_group *runs;
    const char *where; /* ends each title */
};

/* A chart that these results cannot fill is left out. */
static void add_chart(const struct section *section, struct result_chart figure)
{
    AUTO_FREE char *title = mem_printf("%s%s", figure.title, section->where);
    figure.title = title;
    figure.series = section->advice->choices;
    struct error ignored;
    result_chart_draw(section->out, section->advice->study, section->runs, &figure, &ignored);
}

static void add_curves(const struct section *section)
{
    const struct advice *advice = section->advice;
    bool by_size = advice_is_about_size(advice);
    const char *axis = study_setting(advice->study, advice->axis)->name;
    const char *fourth = by_size                                 ? "utilization=busy"
                         : span_is(span_of(axis), "utilization") ? "slowdown.p50"
                                                                 : "tasks_per_s=tasks/s";
    const char *first = study_is_of_batches(advice->study) ? "makespan_s" : "wait_s.p99";
    add_chart(section, (struct result_chart){
                           .title = by_size ? "As the cluster grows" : "As the load grows",
                           .x = axis,
                           .values = VALUES(first, "slowdown.p99", "wait_s.mean", fourth),
                       });
}

static void add_distributions(const struct section *section)
{
    bool waits = group_any_above(section->runs, RESULT_FIGURE(wait_s.max), 0);
    if (!waits)
        page_add(section->out, PAGE_TEXT, "No task waits%s.", section->where);
    if (group_any_above(section->runs, RESULT_FIGURE(slowdown.max), 1))
        add_chart(section, (struct result_chart){.title = "How the tasks fare",
                                                 .values = waits ? VALUES("wait_s", "slowdown")
                                                                 : VALUES("slowdown"),
                                                 .is_cdf = true});
    if (group_any_above(section->runs, RESULT_FIGURE(late_s.max), 0))
        add_chart(section, (struct result_chart){.title = "How late the live submissions were",
                                                 .values = VALUES("late_s"),
                                                 .is_cdf = true});
}

static void add_causes(const struct section *section)
{
    int steps = 0;
    for (enum result_step step = 0; step < RESULT_STEPS; step++)
        steps += group_any_above(section->runs, RESULT_FIGURE(steps_s[step].mean), 0);
    if (steps > 1)
        add_chart(section, (struct result_chart){
                               .title = "The wait, step by step",
                               .values = VALUES("steps_s.*.mean=mean", "steps_s.*.p99=p99")});
    const char *causes[3] = {0};
    size_t count = 0;
    if (group_any_above(section->runs, RESULT_FIGURE(wait_s.max), 0))
        causes[count++] = "quartiles.*.wait_s=mean wait";
    if (group_any_above(section->runs, RESULT_FIGURE(quartiles[RESULT_Q4].storage_s), 0))
        causes[count++] = "quartiles.*.storage_s=mean storage delay";
    add_chart(section,
              (struct result_chart){.title = "Delay by quartile of slowdown", .values = causes});
    if (group_any_above(section->runs, RESULT_FIGURE(locality.rack), 0) ||
        group_any_above(section->runs, RESULT_FIGURE(locality.remote), 0))
        add_chart(section, (struct result_chart){.title = "Where tasks ran, seen from their data",
                                                 .values = VALUES("locality.*=share of tasks")});
}

/* The chart divides energy into computing and cooling, so it needs both. */
static void add_energy(const struct section *section)
{
    struct basis basis = group_basis(section->runs);
    size_t total = RESULT_FIGURE(energy.total_j);
    const char *title = basis_assumes(basis, total) ? "Energy, from assumed figures" : "Energy";
    if (basis_shows(basis, total) && group_any_above(section->runs, total, 0))
        add_chart(section,
                  (struct result_chart){.title = title, .values = VALUES("energy.*=energy")});
}

/* Adds the curves along the axis, and then the details at the size or load of the answer. */
static void add_charts(struct buf *out, const struct advice *advice, const struct advice_case *one)
{
    if (advice->axis) {
        goal_chart_draw_neighbours(out, advice, one);
        add_curves(&(struct section){out, advice, one->runs, ""});
    }
    AUTO_FREE char *label = study_label(advice->study, one->picks[0].run, advice->axis);
    AUTO_FREE char *where =
        advice_is_about_size(advice)
            ? mem_printf(", on %s %s", study_value(one->picks[0].run, advice->axis)->text,
                         study_setting(advice->study, advice->axis)->name)
            : mem_printf("%s%s", *label ? ", at " : "", label);
    struct section section = {out, advice, &one->at_answer, where};
    add_distributions(&section);
    add_causes(&section);
    add_energy(&section);
}

static bool has_charts(const struct advice *advice, size_t index)
{
    return index < CASES_MAX && advice->cases[index].pick_count <= SERIES_MAX;
}

static void add_case(struct buf *out, const struct advice *advice, size_t index)
{
    const struct advice_case *one = &advice->cases[index];
    page_add(out, PAGE_HEADING, "%s", *one->name ? one->name : "In detail");
    if (advice->groups.count > 1) {
        html_lead_add_facts(out, advice, one);
        html_lead_add_evidence(out, advice, one, has_charts(advice, index));
    }
    struct report_sheet sheet = {0};
    if (report_table_of_picks(&sheet, advice, one)) {
        page_add(out, PAGE_TEXT, "The %s at which each meets the goal, or else comes nearest:",
                 advice_is_about_size(advice) ? "smallest cluster" : "highest load");
        page_add_table(out, &sheet.table);
    }
    if (report_table_of_costs(&sheet, advice, one)) {
        page_add(out, PAGE_TEXT,
                 "Fairness and costs. Fairness is how much of their fair share jobs held while "
                 "tasks waited.");
        page_add_table(out, &sheet.table);
        if (report_note_on_costs(one))
            page_add(out, PAGE_TEXT, "%s", report_note_on_costs(one));
    }
    if (has_charts(advice, index))
        add_charts(out, advice, one);
    else
        page_add(out, PAGE_TEXT, "There are too many to draw. Choose some with report --where.");
}

static void add_tables(struct buf *out, const struct advice *advice)
{
    struct report_sheet sheet = {0};
    if (report_table_over_traces(&sheet, advice->study)) {
        page_add(out, PAGE_HEADING, "Over traces and seeds");
        page_add(out, PAGE_TEXT,
                 "Tracemed and tracetail are each trace's p50 and p99 slowdown. Here are their "
                 "medians and quartiles.");
        page_add_table(out, &sheet.table);
    }
    page_add(out, PAGE_HEADING, "Every run");
    page_add(out, PAGE_TEXT,
             "A task waits from submission to start. Its slowdown is its wait, storage delay and "
             "run time, over its run time. In an overloaded run, tasks came faster than they were "
             "started, so its waits grow with the length of the trace.");
    report_table_of_runs(&sheet, advice);
    page_add_table(out, &sheet.table);
}

void html_report_write(struct buf *out, const struct advice *advice, struct span warnings)
{
    const struct study *study = advice->study;
    AUTO_FREE char *common = study_label(study, study->runs, study_common(study));
    AUTO_FREE char *title = html_lead_title(advice);
    page_begin(out, title);
    page_add(out, PAGE_TEXT, "%zu run%s%s%s.", study->all.count, study->all.count == 1 ? "" : "s",
             *common ? ": " : "", common);
    if (advice->groups.count == 1)
        html_lead_add_facts(out, advice, advice->cases);
    else
        html_lead_add_cases(out, advice);
    for (size_t i = 0; i < advice->groups.count; i++) {
        AUTO_FREE char *answer = answer_write(advice, &advice->cases[i]);
        page_add(out, PAGE_ANSWER, "%s", answer);
    }
    for (struct span warning; words_next(&warnings, &warning);)
        page_add(out, PAGE_WARNING, "%s", warning.data);
    if (advice->groups.count == 1)
        html_lead_add_evidence(out, advice, advice->cases, has_charts(advice, 0));
    for (size_t i = 0; i < advice->groups.count; i++)
        add_case(out, advice, i);
    add_tables(out, advice);
    page_end(out);
}
