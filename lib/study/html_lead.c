#include "study/html_lead.h"

#include <math.h>

#include "base/mem.h"
#include "plot/page.h"
#include "sim/baseline.h"
#include "study/answer.h"
#include "study/goal_chart.h"

/* A batch log's node of one slot is a processor. The caller frees the text. */
static char *name_size(double nodes, double slots, bool is_of_log)
{
    return mem_printf("%.0f %s%s", nodes, is_of_log && slots == 1 ? "processor" : "node",
                      nodes == 1 ? "" : "s");
}

static char *name_pick(const struct advice_pick *pick)
{
    const struct result_figures *figures = &pick->run->result->figures;
    return name_size(figures->nodes, figures->slots, !isnan(figures->baseline.nodes));
}

/* Returns a goal on waits as in "99% of jobs start within", or any other by its name. */
static char *phrase_goal(const struct advice *advice)
{
    static const struct {
        size_t figure;
        const char *share;
    } shares[] = {{RESULT_FIGURE(wait_s.p50), "half of the"},
                  {RESULT_FIGURE(wait_s.p90), "90% of"},
                  {RESULT_FIGURE(wait_s.p99), "99% of"},
                  {RESULT_FIGURE(wait_s.max), "all"}};
    const char *noun = advice_baseline(advice->cases) ? "jobs" : "tasks";
    struct unit_text limit = unit_format_to(advice->goal.limit, advice->goal.unit, 6);
    for (size_t i = 0; i < ARRAY_LENGTH(shares); i++)
        if (shares[i].figure == advice->goal.figure)
            return advice->goal.limit > 0
                       ? mem_printf("%s %s start within %s", shares[i].share, noun, limit.text)
                       : mem_printf("%s %s start at once", shares[i].share, noun);
    return mem_printf("the %s stays within %s", advice->goal_name, limit.text);
}

/* Returns words such as ", with 20% more work", or none. The caller frees them. */
static char *name_more_load(const struct advice *advice, const struct advice_case *one,
                            const char *lead)
{
    double share = advice_more_load(advice, one);
    return share > 0 ? mem_printf("%s %s more work", lead, unit_format(share, UNIT_SHARE).text)
                     : mem_strdup("");
}

char *html_lead_title(const struct advice *advice)
{
    if (!advice_is_about_nodes(advice))
        return mem_strdup("Trace replay");
    AUTO_FREE char *goal = phrase_goal(advice);
    if (advice->groups.count > 1)
        return mem_printf("The size at which %s", goal);
    const struct advice_pick *best = &advice->cases[0].picks[0];
    AUTO_FREE char *size = name_pick(best);
    AUTO_FREE char *more = name_more_load(advice, advice->cases, " and");
    return best->met ? mem_printf("With %s%s, %s", size, more, goal)
                     : mem_printf("No size that was tried meets the goal that %s", goal);
}

static char *name_outcome(const struct advice *advice, const struct advice_pick *pick)
{
    return mem_printf("%s of %s%s", advice->goal_name,
                      unit_format(pick->value, advice->goal.unit).text,
                      pick->overloaded ? ", overloaded" : "");
}

static void add_today(struct buf *out, const struct advice *advice, const struct advice_case *one,
                      const struct result_figures *log)
{
    AUTO_FREE char *size = name_size(log->baseline.nodes, log->baseline.slots, true);
    AUTO_FREE char *outcome = one->today ? name_outcome(advice, one->today) : NULL;
    AUTO_FREE char *detail =
        outcome ? mem_printf("simulated %s", outcome)
                : mem_printf("of %.0f slots in all", log->baseline.nodes * log->baseline.slots);
    AUTO_FREE char *more = name_more_load(advice, one, ", with");
    AUTO_FREE char *label = mem_printf("Today%s", more);
    page_add_fact(out, (struct page_fact){.label = label, .value = size, .detail = detail});
}

static void add_needed(struct buf *out, const struct advice *advice, const struct advice_case *one,
                       const struct result_figures *log)
{
    const struct advice_pick *best = &one->picks[0];
    AUTO_FREE char *size = name_pick(best);
    AUTO_FREE char *outcome = name_outcome(advice, best);
    double change = log ? best->cost / (log->baseline.nodes * log->baseline.slots) - 1 : 0;
    AUTO_FREE char *label =
        change == 0 || !best->met
            ? mem_strdup(best->met ? "Needed" : "Nearest to the goal")
            : mem_printf("Needed: %s %s", unit_format(fabs(change), UNIT_SHARE).text,
                         change > 0 ? "more" : "less");
    page_add_fact(out, (struct page_fact){label, size, outcome, !best->met});
}

static void add_binding(struct buf *out, const struct advice *advice, const struct advice_case *one)
{
    struct demand_binding binding = advice_binding(advice, one);
    if (!binding.count)
        return;
    const struct result_figures *figures = &one->picks[0].run->result->figures;
    double peak = figures->demand[binding.each[0]].peak;
    AUTO_FREE char *names = answer_name_resources(binding);
    AUTO_FREE char *detail =
        isnan(peak)
            ? mem_printf("%s busy at that size", unit_format(figures->utilization, UNIT_SHARE).text)
            : mem_printf("peak demand of %s at that size", unit_format(peak, UNIT_SHARE).text);
    page_add_fact(out, (struct page_fact){.label = "What binds", .value = names, .detail = detail});
}

static void add_trust(struct buf *out, const struct result_figures *log)
{
    double ratio = baseline_ratio(log);
    bool agrees = fmax(ratio, 1 / ratio) <= BASELINE_AGREES;
    const char *detail = isnan(ratio) ? "there are no waits to compare"
                         : agrees     ? "with the waits in the log"
                         : ratio > 1  ? "real waits were longer"
                                      : "real waits were shorter";
    page_add_fact(out, (struct page_fact){"The simulation is",
                                          isnan(ratio)                 ? "unchecked"
                                          : log->baseline.doubtful > 0 ? "doubtful"
                                          : agrees                     ? "in agreement"
                                          : ratio > 1                  ? "optimistic"
                                                                       : "pessimistic",
                                          detail, !agrees});
}

void html_lead_add_facts(struct buf *out, const struct advice *advice,
                         const struct advice_case *one)
{
    if (!advice_is_about_nodes(advice))
        return;
    const struct result_figures *log = advice_baseline(one);
    page_open(out, PAGE_ROW);
    if (log)
        add_today(out, advice, one, log);
    add_needed(out, advice, one, log);
    add_binding(out, advice, one);
    if (log)
        add_trust(out, log);
    page_close(out);
}

void html_lead_add_cases(struct buf *out, const struct advice *advice)
{
    enum { CASES_MAX = 8 };
    if (!advice_is_about_nodes(advice) || advice->groups.count > CASES_MAX)
        return;
    page_open(out, PAGE_ROW);
    for (size_t i = 0; i < advice->groups.count; i++) {
        const struct advice_pick *best = &advice->cases[i].picks[0];
        AUTO_FREE char *size = best->met ? name_pick(best) : mem_strdup("not met");
        AUTO_FREE char *outcome = name_outcome(advice, best);
        page_add_fact(out, (struct page_fact){advice->cases[i].name, size, outcome, !best->met});
    }
    page_close(out);
}

static void add_baseline(struct buf *out, const struct result_figures *log, const char *name)
{
    AUTO_FREE char *machine = baseline_describe(log);
    AUTO_FREE char *verdict = baseline_verdict(log);
    page_add(out, PAGE_TEXT, "%s%sThe log's own machine has %s.", name, *name ? ": " : "", machine);
    struct text_table table;
    if (baseline_table(&table, log))
        page_add_table(out, &table);
    page_add(out, log->baseline.doubtful > 0 ? PAGE_WARNING : PAGE_TEXT, "%s", verdict);
}

static const struct advice_pick *nearest_step(const struct advice_steps *steps, double cost)
{
    const struct advice_pick *nearest = steps->each;
    for (size_t i = 1; i < steps->count; i++)
        if (fabs(steps->each[i].cost - cost) < fabs(nearest->cost - cost))
            nearest = &steps->each[i];
    return nearest;
}

/* Shows what a size between the log's own and the answer would give. */
static void add_sizes_between(struct buf *out, const struct advice *advice,
                              const struct advice_case *one)
{
    enum { PARTS = 4 };
    double low = fmin(one->today->cost, one->picks[0].cost);
    double high = fmax(one->today->cost, one->picks[0].cost);
    struct text_table table = {.layout = "rrrr"};
    size_t mean = RESULT_FIGURE(wait_s.mean);
    size_t other = advice->goal.figure == mean ? RESULT_FIGURE(wait_s.p99) : mean;
    text_table_add(&table, "simulated on\t%s\t%s\tbusy", advice->goal_name,
                   other == mean ? "wait mean" : "wait p99");
    const struct advice_pick *last = NULL;
    for (int part = 0; part <= PARTS; part++) {
        const struct advice_pick *step =
            nearest_step(&one->steps, low + (high - low) * part / PARTS);
        if (step == last)
            continue;
        last = step;
        const struct result_figures *figures = &step->run->result->figures;
        AUTO_FREE char *size = name_pick(step);
        text_table_add(&table, "%s\t%s\t%s\t%s", size,
                       unit_format(step->value, advice->goal.unit).text,
                       unit_format(result_figure(figures, other), UNIT_SECONDS).text,
                       unit_format(figures->utilization, UNIT_SHARE).text);
    }
    page_add_table(out, &table);
}

void html_lead_add_evidence(struct buf *out, const struct advice *advice,
                            const struct advice_case *one, bool has_chart)
{
    page_open(out, PAGE_ROW);
    if (has_chart && advice->axis)
        goal_chart_draw(out, advice, one);
    page_open(out, PAGE_BOX);
    for (size_t i = 0; i < one->traces.count; i++) {
        const struct study_run *run = one->traces.groups[i].runs[0];
        AUTO_FREE char *name = one->traces.count > 1 ? advice_name_trace(advice, run) : NULL;
        if (!isnan(run->result->figures.baseline.nodes))
            add_baseline(out, &run->result->figures, name ?: "");
    }
    if (one->today && one->today->cost != one->picks[0].cost && one->today->run_count == 1)
        add_sizes_between(out, advice, one);
    page_close(out);
    page_close(out);
}
