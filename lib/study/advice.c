#include "study/advice.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"

enum { EQUALS_NAMED_MAX = 3 };

struct named_offset {
    const char *name;
    size_t offset;
};

static const struct named_offset measures[] = {{"wait_s", RESULT_FIGURE(wait_s)},
                                               {"response_s", RESULT_FIGURE(response_s)},
                                               {"makespan_s", RESULT_FIGURE(makespan_s)},
                                               {"slowdown", RESULT_FIGURE(slowdown)},
                                               {0}};

static const struct named_offset statistics[] = {
    {"mean", offsetof(struct result_distribution, mean)},
    {"p50", offsetof(struct result_distribution, p50)},
    {"p90", offsetof(struct result_distribution, p90)},
    {"p99", offsetof(struct result_distribution, p99)},
    {"max", offsetof(struct result_distribution, max)},
    {0}};

/* The "_s" of a name may be left out. */
static const struct named_offset *find_named(const struct named_offset *table, struct span name)
{
    for (; table->name; table++)
        if (span_is(name, table->name) ||
            span_equal(name, (struct span){table->name, strcspn(table->name, "_")}))
            return table;
    return NULL;
}

bool advice_set_goal(void *target, const char *value, struct error *error)
{
    struct advice_goal *goal = target;
    const char *equals = strchrnul(value, '=');
    struct span rest = {value, (size_t)(equals - value)}, first = rest;
    span_split(&rest, '.', &first);
    const struct named_offset *measure = find_named(measures, first);
    const struct named_offset *statistic =
        find_named(statistics, rest.size ? rest : span_of("p99"));
    bool is_single = measure && measure->offset == RESULT_FIGURE(makespan_s);
    if (!*equals || !measure || !statistic || (is_single && rest.size))
        return error_input(error, "'%s' is not a goal, such as wait=10m or slowdown.p90=2", value);
    goal->figure = measure->offset + (is_single ? 0 : statistic->offset);
    goal->unit = measure->offset == RESULT_FIGURE(slowdown) ? UNIT_PLAIN : UNIT_SECONDS;
    snprintf(goal->path, sizeof goal->path, is_single ? "%s" : "%s.%s", measure->name,
             statistic->name);
    if (goal->unit == UNIT_PLAIN)
        return number_parse_real(equals + 1, &goal->limit, error) &&
               (goal->limit >= 1 || error_input(error, "a slowdown is at least 1"));
    int64_t ns = 0;
    bool valid = number_parse_duration(equals + 1, &ns, error);
    goal->limit = clock_seconds(ns);
    return valid;
}

bool advice_is_about_size(const struct advice *advice)
{
    return advice->axis & (study_find(advice->study, span_of("nodes")) |
                           study_find(advice->study, span_of("slots")));
}

/* Picks the axis, and gives each other varying setting its part. A load that is a share means the
 * same for every trace, so traces are then pooled. For a size, each trace is a case of its own. */
static void assign_settings(struct advice *advice)
{
    static const char *const axes[] = {"utilization", "load", "nodes", "rate", "slots"};
    const struct study *study = advice->study;
    for (size_t i = 0; !advice->axis && i < ARRAY_LENGTH(axes); i++)
        advice->axis = study->varying & study_find(study, span_of(axes[i]));
    advice->choices = study->varying & study->roles[STUDY_CHOICE] & ~advice->axis;
    advice->case_settings = study->varying & study->roles[STUDY_LOAD] & ~advice->axis;
    if (!advice->axis || study_setting(study, advice->axis)->unit != UNIT_SHARE)
        advice->case_settings |= study->varying & study->roles[STUDY_TRACE];
}

static double cost_of(const struct advice *advice, const struct study_run *run)
{
    if (advice_is_about_size(advice))
        return run->result->figures.nodes * fmax(1, run->result->figures.slots);
    return advice->axis ? -study_value(run, advice->axis)->number : 0;
}

static struct advice_pick evaluate(const struct advice *advice, const struct study_group *runs)
{
    struct advice_pick pick = {.run = runs->runs[0],
                               .run_count = runs->count,
                               .cost = cost_of(advice, runs->runs[0]),
                               .value = group_measure(runs, advice->goal.figure).p50,
                               .overloaded = 2 * group_overloaded(runs) >= runs->count};
    pick.met = pick.value <= advice->goal.limit && !pick.overloaded;
    return pick;
}

/* NAN comes last. */
static int compare_numbers(double a, double b)
{
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

/* Values are compared as they are printed, so that a few nanoseconds do not choose a scheduler. */
static double to_three_digits(double value)
{
    double unit = value > 0 ? pow(10, floor(log10(value)) - 2) : 1;
    return unit * round(value / unit);
}

static int compare_picks(const void *first, const void *second)
{
    const struct advice_pick *a = first;
    const struct advice_pick *b = second;
    int by_cost = compare_numbers(a->cost, b->cost);
    const int orders[] = {b->met - a->met, a->met ? by_cost : a->overloaded - b->overloaded,
                          compare_numbers(to_three_digits(a->value), to_three_digits(b->value)),
                          by_cost, (a->run > b->run) - (a->run < b->run)};
    for (size_t i = 0; i < ARRAY_LENGTH(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static struct advice_pick best_of(const struct advice *advice, const struct study_group *runs)
{
    AUTO(group_free) struct groups steps = group_split(runs, advice->axis);
    struct advice_pick best = evaluate(advice, &steps.groups[0]);
    for (size_t i = 1; i < steps.count; i++) {
        struct advice_pick pick = evaluate(advice, &steps.groups[i]);
        if (compare_picks(&pick, &best) < 0)
            best = pick;
    }
    return best;
}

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

static void write_pick(struct buf *out, const struct advice *advice, const struct advice_pick *pick)
{
    AUTO_FREE char *name = name_pick(advice, pick);
    buf_add_text(out, name);
    double nodes = pick->run->result->figures.nodes;
    double slots = pick->run->result->figures.slots;
    if (advice_is_about_size(advice)) {
        write_count(out, "on", nodes, "node");
        write_count(out, isnan(nodes) ? "on nodes of" : "of", slots, "slot");
        study_set gpus = study_find(advice->study, span_of("gpus"));
        if (gpus && study_value(pick->run, gpus)->number > 0)
            write_count(out, "and", study_value(pick->run, gpus)->number, "GPU");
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
           one->picks[end].cost == one->picks[0].cost)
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

/* Tells how the best candidate fares one step further, which is where it misses the goal. */
static void write_next_step(struct buf *out, const struct advice *advice,
                            const struct advice_case *one)
{
    struct study_group runs = group_like(one->runs, one->picks[0].run, advice->choices);
    AUTO(group_free) struct groups steps = group_split(&runs, advice->axis);
    struct advice_pick next = {.cost = -INFINITY};
    for (size_t i = 0; i < steps.count; i++) {
        struct advice_pick pick = evaluate(advice, &steps.groups[i]);
        if (pick.cost < one->picks[0].cost && pick.cost > next.cost)
            next = pick;
    }
    bool by_size = advice_is_about_size(advice);
    /* The axis of a size is "nodes" or "slots". */
    const char *noun = by_size ? study_setting(advice->study, advice->axis)->name : "";
    bool is_one = by_size && next.run && study_value(next.run, advice->axis)->number == 1;
    if (next.run)
        buf_printf(out, " %s %s%s%.*s it is %s.", by_size ? "On" : "At",
                   study_value(next.run, advice->axis)->text, by_size ? " " : "",
                   (int)strlen(noun) - is_one, noun,
                   next.overloaded ? "overloaded"
                                   : unit_format(next.value, advice->goal.unit).text);
    else
        buf_printf(out, " Nothing %s was tried.", by_size ? "smaller" : "higher");
    free(runs.runs);
}

static char *answer(const struct advice *advice, const struct advice_case *one)
{
    const struct advice_pick *best = &one->picks[0];
    struct unit_text limit = unit_format_to(advice->goal.limit, advice->goal.unit, 6);
    struct buf out = {0};
    if (*one->name)
        buf_printf(&out, "%s: ", one->name);
    if (best->met) {
        buf_add_text(&out, "Use ");
        write_pick(&out, advice, best);
        buf_printf(&out, "%s keeps %s within %s: it is ",
                   advice_is_about_size(advice) ? ", the smallest cluster in the grid that"
                   : advice->axis               ? ", the highest in the grid that"
                                                : ", which",
                   advice->goal_name, limit.text);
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
    return buf_text(&out);
}

static size_t count_traces(const struct advice *advice, const struct study_group *runs)
{
    AUTO(group_free) struct groups traces = group_split(runs, advice->study->roles[STUDY_TRACE]);
    return traces.count;
}

static struct advice_case compare_candidates(const struct advice *advice,
                                             const struct study_group *runs)
{
    AUTO(group_free) struct groups candidates = group_split(runs, advice->choices);
    struct advice_case one = {.runs = runs,
                              .name =
                                  study_label(advice->study, runs->runs[0], advice->case_settings),
                              .picks = mem_array(struct advice_pick, candidates.count),
                              .pick_count = candidates.count};
    for (size_t i = 0; i < candidates.count; i++) {
        one.picks[i] = best_of(advice, &candidates.groups[i]);
        /* A candidate that could not run the hard traces must not win because of that. */
        if (count_traces(advice, &candidates.groups[i]) < count_traces(advice, runs)) {
            one.picks[i].met = false;
            one.picks[i].value = NAN;
        }
    }
    qsort(one.picks, one.pick_count, sizeof *one.picks, compare_picks);
    one.answer = answer(advice, &one);
    one.at_answer = group_like(runs, one.picks[0].run, advice->axis);
    return one;
}

static struct advice *advise(const struct study *study, struct advice_goal goal)
{
    struct advice *advice = mem_new(struct advice);
    advice->study = study;
    advice->goal = goal;
    advice->goal_name = result_path_name(advice->goal.path, ' ');
    assign_settings(advice);
    advice->groups = group_split(&study->all, advice->case_settings);
    advice->cases = mem_array(struct advice_case, advice->groups.count);
    advice->met = true;
    for (size_t i = 0; i < advice->groups.count; i++) {
        advice->cases[i] = compare_candidates(advice, &advice->groups.groups[i]);
        advice->met &= advice->cases[i].picks[0].met;
    }
    return advice;
}

/* Returns the least mean time for which tasks hold their slots in any run, to one digit. */
static double service_time(const struct study *study)
{
    double least = NAN;
    for (size_t i = 0; i < study->all.count; i++)
        least = fmin(least, study->runs[i].result->figures.response_s.mean -
                                study->runs[i].result->figures.wait_s.mean);
    double multiple = unit_multiple(least, UNIT_SECONDS);
    double digit = multiple * pow(10, floor(log10(least / multiple)));
    return digit * round(least / digit);
}

/* Returns a tenth more than the longest response takes at best, for the trace where that is most.
 */
static double near_best_response(const struct advice *advice)
{
    double limit = 0;
    for (size_t i = 0; i < advice->groups.count; i++) {
        const struct study_group *runs = advice->cases[i].runs;
        double least = NAN;
        for (size_t n = 0; n < runs->count; n++)
            least = fmin(least, runs->runs[n]->result->figures.response_s.max);
        limit = fmax(limit, least);
    }
    double multiple = unit_multiple(1.1 * limit, UNIT_SECONDS);
    return multiple * to_three_digits(1.1 * limit / multiple);
}

struct advice *advice_create(const struct study *study, const struct advice_goal *goal)
{
    if (*goal->path)
        return advise(study, *goal);
    struct advice *advice = advise(
        study, (struct advice_goal){"slowdown.p99", RESULT_FIGURE(slowdown.p99), 2, UNIT_PLAIN});
    /* No number of nodes makes up for the wait for other tasks. */
    if (!advice->met && study_is_of_batches(study) &&
        group_any_above(&study->all, RESULT_FIGURE(steps_s[RESULT_DEPEND].max), 0)) {
        struct advice_goal nearly = {"response_s.max", RESULT_FIGURE(response_s.max),
                                     near_best_response(advice), UNIT_SECONDS};
        advice_destroy(advice);
        return advise(study, nearly);
    }
    /* Nor does it make up for the storage delay of a short task. */
    bool reads =
        group_measure(&study->all, RESULT_FIGURE(quartiles[RESULT_TAIL].storage_s)).p75 > 0;
    double limit = service_time(study);
    if (advice->met || !reads || !isfinite(limit))
        return advice;
    advice_destroy(advice);
    return advise(
        study, (struct advice_goal){"wait_s.p99", RESULT_FIGURE(wait_s.p99), limit, UNIT_SECONDS});
}

void advice_destroy(struct advice *advice)
{
    for (size_t i = 0; i < advice->groups.count; i++) {
        free(advice->cases[i].name);
        free(advice->cases[i].picks);
        free(advice->cases[i].at_answer.runs);
        free(advice->cases[i].answer);
    }
    free(advice->cases);
    group_free(&advice->groups);
    free(advice->goal_name);
    free(advice);
}
