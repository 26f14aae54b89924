#include "study/answer.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "sim/baseline.h"
#include "study/size_search.h"

enum { EQUALS_NAMED_MAX = 3 };

static char *name_pick(const struct advice *advice, const struct advice_pick *pick)
{
    study_set scheduler = study_find(advice->study, span_of("scheduler"));
    return study_label(advice->study, pick->run, advice->choices | scheduler);
}

/* Writes nothing for NAN, since a result need not state its cluster's size. */
static void write_count(struct buf *out, const char *lead, double count, const char *noun)
{
    if (!isnan(count))
        buf_printf(out, " %s %.0f %s%s", lead, count, noun, count == 1 ? "" : "s");
}

/* A batch log's node of one slot is a processor. */
static const char *node_noun(const struct advice_pick *pick)
{
    const struct result_figures *figures = &pick->run->result->figures;
    return !isnan(figures->baseline.nodes) && figures->slots == 1 ? "processor" : "node";
}

static void write_pick(struct buf *out, const struct advice *advice, const struct advice_pick *pick)
{
    AUTO_FREE char *name = name_pick(advice, pick);
    buf_add_text(out, name);
    double nodes = pick->run->result->figures.nodes;
    double slots = pick->run->result->figures.slots;
    if (advice_is_about_size(advice)) {
        bool has_slots = strcmp(node_noun(pick), "node") == 0;
        write_count(out, "on", nodes, node_noun(pick));
        if (has_slots)
            write_count(out, isnan(nodes) ? "on nodes of" : "of", slots, "slot");
        study_set gpus = study_find(advice->study, span_of("gpus"));
        if (gpus && study_value(pick->run, gpus)->number > 0)
            write_count(out, has_slots ? "and" : "with", study_value(pick->run, gpus)->number,
                        "GPU");
    } else if (advice->axis) {
        AUTO_FREE char *load = study_label(advice->study, pick->run, advice->axis);
        buf_printf(out, " at %s", load);
        double busy = pick->run->result->figures.utilization;
        if (advice->axis == study_find(advice->study, span_of("utilization")) &&
            fabs(busy / study_value(pick->run, advice->axis)->number - 1) > 0.1)
            buf_printf(out, " (which came out as %s)", unit_format(busy, UNIT_SHARE).text);
    }
}

/* Names the other candidates that meet the goal at the same cost. They follow the best one. */
static void write_equals(struct buf *out, const struct advice *advice,
                         const struct advice_case *one)
{
    size_t end = 1;
    while (end < one->pick_count && one->picks[end].met &&
           one->picks[end].cost == one->picks[0].cost &&
           one->picks[end].unfit == one->picks[0].unfit)
        end++;
    if (end == 1)
        return;
    buf_printf(out, " The goal is also met%s", advice->axis ? " there" : "");
    for (size_t i = 1; i < end && i <= EQUALS_NAMED_MAX; i++) {
        AUTO_FREE char *name = name_pick(advice, &one->picks[i]);
        buf_printf(out, "%s by %s", i == 1 ? "" : i + 1 == end ? " and" : ",", name);
    }
    if (end > EQUALS_NAMED_MAX + 1)
        buf_printf(out, " and by %zu more", end - EQUALS_NAMED_MAX - 1);
    buf_add_byte(out, '.');
}

static double nodes_of(const struct advice_pick *pick)
{
    return pick->run->result->figures.nodes;
}

static struct unit_text outcome_of(const struct advice *advice, const struct advice_pick *pick)
{
    if (pick->overloaded)
        return (struct unit_text){"overloaded"};
    return unit_format(pick->value, advice->goal.unit);
}

/* Tells how the best candidate fares one step further, which is where it misses the goal. */
static void write_next_step(struct buf *out, const struct advice *advice,
                            const struct advice_case *one)
{
    bool by_size = advice_is_about_size(advice);
    const struct study_value *next = one->below ? study_value(one->below->run, advice->axis) : NULL;
    if (next && by_size)
        buf_printf(out, " On %s %s%s it is %s.", next->text,
                   advice_is_about_nodes(advice) ? node_noun(one->below) : "slot",
                   next->number == 1 ? "" : "s", outcome_of(advice, one->below).text);
    else if (next)
        buf_printf(out, " At %s it is %s.", next->text, outcome_of(advice, one->below).text);
    else if (one->picks[0].is_least)
        buf_add_text(out, " No smaller cluster has room for every task.");
    else
        buf_printf(out, " Nothing %s was tried.", by_size ? "smaller" : "higher");
}

/* Returns whether a search has run the neighbours of the best pick, on both sides. */
static bool is_exact(const struct advice_case *one)
{
    const struct advice_pick *best = &one->picks[0];
    size_t above = 0;
    for (size_t i = 0; i < one->steps.count; i++) {
        double more = nodes_of(&one->steps.each[i]) - nodes_of(best);
        above += more > 0 && more <= SIZE_SEARCH_NEIGHBOURS;
    }
    return best->is_searched && above == SIZE_SEARCH_NEIGHBOURS && !best->is_unconfirmed &&
           (best->is_least || (one->below && nodes_of(one->below) == nodes_of(best) - 1));
}

/* Names the smallest size that meets the goal by chance, and the largest that misses it so. */
static void write_neighbours(struct buf *out, const struct advice_case *one)
{
    const struct advice_pick *best = &one->picks[0];
    const struct advice_pick *smaller = NULL;
    const struct advice_pick *larger = NULL;
    for (size_t i = 0; i < one->steps.count; i++) {
        const struct advice_pick *step = &one->steps.each[i];
        if (!smaller && step->met && step->is_unconfirmed && step->cost < best->cost)
            smaller = step;
        if (!step->met && step->cost > best->cost)
            larger = step;
    }
    if (is_exact(one))
        buf_printf(out, " The next %d sizes meet the goal too.", SIZE_SEARCH_NEIGHBOURS);
    else if (advice_baseline(one) && !best->is_searched && one->below &&
             nodes_of(one->below) < nodes_of(best) - 1)
        buf_add_text(out, " A sweep without --nodes or --commands finds the exact size.");
    if (smaller)
        buf_printf(out, " It is also met on %.0f, but not on every size from there on.",
                   nodes_of(smaller));
    if (larger)
        buf_printf(out, " It is missed again on %.0f %ss.", nodes_of(larger), node_noun(larger));
}

char *answer_name_resources(struct demand_binding binding)
{
    static const char *const names[RESULT_RESOURCES] = {"cpus", "memory", "GPUs", "whole nodes"};
    struct buf text = {0};
    for (size_t i = 0; i < binding.count; i++)
        buf_printf(&text, "%s%s",
                   i == 0                  ? ""
                   : i + 1 < binding.count ? ", "
                                           : " and ",
                   names[binding.each[i]]);
    return buf_text(&text);
}

/* It goes without saying for a trace whose tasks take nothing but slots. */
static void write_binding(struct buf *out, const struct advice *advice,
                          const struct advice_case *one)
{
    struct demand_binding binding = advice_binding(advice, one);
    const struct result_figures *figures = &one->picks[0].run->result->figures;
    AUTO_FREE char *names = answer_name_resources(binding);
    if (binding.count && (advice_baseline(one) || !isnan(figures->demand[RESULT_CPUS].peak)))
        buf_printf(out, " The %s %s.",
                   binding.count > 1 ? "resources that bind are" : "resource that binds is", names);
}

static bool is_doubtful(const struct advice_case *one)
{
    for (size_t i = 0; i < one->traces.count; i++)
        if (group_any_above(&one->traces.groups[i], RESULT_FIGURE(baseline.doubtful), 0))
            return true;
    return false;
}

static void write_size_of_log(struct buf *out, const struct advice *advice,
                              const struct advice_case *one)
{
    const struct advice_pick *best = &one->picks[0];
    if (one->today && one->today->cost == best->cost) {
        buf_add_text(out, " That is the log's own machine.");
    } else if (one->today) {
        write_count(out, "On the log's own", nodes_of(one->today), node_noun(one->today));
        buf_printf(out, ", %s is %s.", advice->goal_name, outcome_of(advice, one->today).text);
    }
}

static void write_caveats(struct buf *out, const struct advice *advice,
                          const struct advice_case *one)
{
    const struct advice_pick *best = &one->picks[0];
    const struct result_figures *log = advice_baseline(one);
    if (best->unfit > 0)
        buf_printf(out, " This leaves out %.0f job%s no node.", best->unfit,
                   best->unfit == 1 ? " that fits" : "s that fit");
    if (is_doubtful(one))
        buf_add_text(out, " This advice is doubtful, since the simulation does not give the waits "
                          "that the log records.");
    else if (log && best->met && baseline_ratio(log) > BASELINE_AGREES)
        buf_printf(out, " The log records longer waits, so a real machine may %s.",
                   advice_is_about_size(advice) ? "need more" : "miss the goal");
}

static void write_met(struct buf *out, const struct advice *advice, const struct advice_case *one,
                      const char *limit)
{
    buf_add_text(out, "Use ");
    write_pick(out, advice, &one->picks[0]);
    buf_printf(out, "%s keeps %s within %s: it is ",
               !advice->axis                   ? ", which"
               : !advice_is_about_size(advice) ? ", the highest in the grid that"
               : is_exact(one)                 ? ", the smallest cluster that"
                                               : ", the smallest cluster in the grid that",
               advice->goal_name, limit);
}

char *answer_write(const struct advice *advice, const struct advice_case *one)
{
    const struct advice_pick *best = &one->picks[0];
    struct unit_text limit = unit_format_to(advice->goal.limit, advice->goal.unit, 6);
    struct buf out = {0};
    if (*one->name)
        buf_printf(&out, "%s: ", one->name);
    if (best->met) {
        write_met(&out, advice, one, limit.text);
    } else {
        buf_printf(&out, "Nothing tried keeps %s within %s%s. The nearest is ", advice->goal_name,
                   limit.text, best->overloaded ? " without overload" : "");
        write_pick(&out, advice, best);
        buf_add_text(&out, ", with ");
    }
    buf_add_text(&out, unit_format(best->value, advice->goal.unit).text);
    if (best->run_count > 1)
        buf_printf(&out, ", as the median of %zu runs", best->run_count);
    buf_add_byte(&out, '.');
    if (best->met && advice->axis)
        write_next_step(&out, advice, one);
    if (best->met)
        write_equals(&out, advice, one);
    else
        buf_add_text(&out, " Try more nodes, or another --goal.");
    if (best->met && advice_is_about_nodes(advice))
        write_neighbours(&out, one);
    write_binding(&out, advice, one);
    write_size_of_log(&out, advice, one);
    if (advice_more_load(advice, one) > 0)
        buf_printf(&out, " All this is with %s more work.",
                   unit_format(advice_more_load(advice, one), UNIT_SHARE).text);
    write_caveats(&out, advice, one);
    return buf_text(&out);
}
