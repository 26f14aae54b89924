#include "study/advice.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "study/size_search.h"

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
    goal->text = value;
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

struct advice_goal advice_goal_of_logs(void)
{
    return (struct advice_goal){"wait_s.p99", RESULT_FIGURE(wait_s.p99), 600, UNIT_SECONDS,
                                "wait=10m"};
}

double advice_goal_among(const struct advice_goal *goal, const struct result_distribution *waits)
{
    struct result_figures figures;
    result_clear_figures(&figures);
    figures.wait_s = *waits;
    return result_figure(&figures, goal->figure);
}

json_t *advice_search_to_json(const struct advice_goal *goal, uint32_t least_nodes)
{
    return json_pack("{ss sI}", "goal", goal->text, "least_nodes", (json_int_t)least_nodes);
}

static const json_t *search_member(const struct study_run *run, const char *key)
{
    return json_object_get(json_object_get(run->result->document, ADVICE_SEARCH_KEY), key);
}

bool advice_is_about_nodes(const struct advice *advice)
{
    return advice->axis & study_find(advice->study, span_of("nodes"));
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

static struct advice_pick judge(const struct advice_goal *goal, const struct study_group *runs)
{
    struct advice_pick pick = {.run = runs->runs[0],
                               .run_count = runs->count,
                               .value = group_measure(runs, goal->figure).p50,
                               .overloaded = 2 * group_overloaded(runs) >= runs->count};
    pick.met = pick.value <= goal->limit && !pick.overloaded;
    return pick;
}

bool advice_is_met_by(const struct advice_goal *goal, const struct result_list *results)
{
    AUTO_FREE struct study_run *each = mem_array(struct study_run, results->count);
    AUTO_FREE const struct study_run **runs = mem_array(const struct study_run *, results->count);
    for (size_t i = 0; i < results->count; i++) {
        each[i].result = &results->each[i];
        runs[i] = &each[i];
    }
    return judge(goal, &(struct study_group){runs, results->count}).met;
}

static struct advice_pick evaluate(const struct advice *advice, const struct study_group *runs)
{
    struct advice_pick pick = judge(&advice->goal, runs);
    const struct result_json *result = pick.run->result;
    pick.cost = cost_of(advice, pick.run);
    pick.unfit = fmax(0, result->figures.unfit);
    pick.is_searched = search_member(pick.run, "goal");
    pick.is_least =
        json_number_value(search_member(pick.run, "least_nodes")) == result->figures.nodes;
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
    const int orders[] = {compare_numbers(a->unfit, b->unfit),
                          b->met - a->met,
                          a->is_unconfirmed - b->is_unconfirmed,
                          a->met ? by_cost : a->overloaded - b->overloaded,
                          compare_numbers(to_three_digits(a->value), to_three_digits(b->value)),
                          by_cost,
                          (a->run > b->run) - (a->run < b->run)};
    for (size_t i = 0; i < ARRAY_LENGTH(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static int compare_costs(const void *first, const void *second)
{
    const struct advice_pick *a = first;
    const struct advice_pick *b = second;
    return compare_numbers(a->cost, b->cost) ?: (a->run > b->run) - (a->run < b->run);
}

struct advice_steps advice_list_steps(const struct advice *advice, const struct study_group *runs)
{
    AUTO(group_free) struct groups groups = group_split(runs, advice->axis);
    struct advice_steps steps = {mem_array(struct advice_pick, groups.count), groups.count};
    for (size_t i = 0; i < steps.count; i++)
        steps.each[i] = evaluate(advice, &groups.groups[i]);
    qsort(steps.each, steps.count, sizeof *steps.each, compare_costs);
    if (!advice_is_about_nodes(advice))
        return steps;
    for (struct advice_pick *step = steps.each, *end = step + steps.count; step < end; step++) {
        double reach = step->run->result->figures.nodes + SIZE_SEARCH_NEIGHBOURS;
        for (const struct advice_pick *above = step + 1;
             above < end && above->run->result->figures.nodes <= reach; above++)
            step->is_unconfirmed |= step->met && !above->met;
    }
    return steps;
}

static struct advice_pick best_of(const struct advice *advice, const struct study_group *runs)
{
    struct advice_steps steps = advice_list_steps(advice, runs);
    struct advice_pick best = steps.each[0];
    for (size_t i = 1; i < steps.count; i++)
        if (compare_picks(&steps.each[i], &best) < 0)
            best = steps.each[i];
    free(steps.each);
    return best;
}

static size_t count_traces(const struct advice *advice, const struct study_group *runs)
{
    AUTO(group_free) struct groups traces = group_split(runs, advice->study->roles[STUDY_TRACE]);
    return traces.count;
}

const struct result_figures *advice_baseline(const struct advice_case *one)
{
    const struct result_figures *figures = &one->picks[0].run->result->figures;
    return !isnan(figures->baseline.nodes) && one->traces.count == 1 ? figures : NULL;
}

char *advice_name_trace(const struct advice *advice, const struct study_run *run)
{
    const struct study *study = advice->study;
    study_set settings = advice->case_settings | (study->varying & study->roles[STUDY_TRACE]);
    return study_label(study, run, settings & ~study_find(study, span_of("more-load")));
}

struct demand_binding advice_binding(const struct advice *advice, const struct advice_case *one)
{
    const struct advice_pick *best = &one->picks[0];
    const struct result_json *result = (best->met && one->below ? one->below : best)->run->result;
    /* A result may lack `demand` though its nodes have other limits, as one with --load does. */
    bool is_known = !isnan(result->figures.demand[RESULT_CPUS].peak) || best->is_searched ||
                    !(json_object_get(result->settings, "gpus") ||
                      json_object_get(result->settings, "memory_bytes"));
    return is_known && advice_is_about_size(advice) ? demand_find_binding(&result->figures)
                                                    : (struct demand_binding){0};
}

double advice_more_load(const struct advice *advice, const struct advice_case *one)
{
    study_set setting = study_find(advice->study, span_of("more-load"));
    return setting && one->traces.count == 1
               ? fmax(0, study_value(one->picks[0].run, setting)->number)
               : 0;
}

static void find_steps(const struct advice *advice, struct advice_case *one)
{
    struct study_group runs = group_like(one->runs, one->picks[0].run, advice->choices);
    one->steps = advice_list_steps(advice, &runs);
    one->traces = group_split(&runs, advice->study->roles[STUDY_TRACE]);
    free(runs.runs);
    const struct result_figures *log = advice_baseline(one);
    for (const struct advice_pick *step = one->steps.each;
         step < one->steps.each + one->steps.count; step++) {
        if (step->cost < one->picks[0].cost)
            one->below = step;
        const struct result_figures *figures = &step->run->result->figures;
        if (log && advice_is_about_nodes(advice) && figures->nodes == log->baseline.nodes &&
            figures->slots == log->baseline.slots && step->unfit == 0)
            one->today = step;
    }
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
    find_steps(advice, &one);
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

static bool is_of_logs(const struct study *study)
{
    for (size_t i = 0; i < study->all.count; i++)
        if (isnan(study->runs[i].result->figures.baseline.nodes))
            return false;
    return true;
}

struct advice *advice_create(const struct study *study, const struct advice_goal *goal)
{
    if (*goal->path)
        return advise(study, *goal);
    struct advice_goal stored = {0};
    const char *text = json_string_value(search_member(&study->runs[study->all.count - 1], "goal"));
    if (text && advice_set_goal(&stored, text, &(struct error){0}))
        return advise(study, stored);
    if (is_of_logs(study))
        return advise(study, advice_goal_of_logs());
    struct advice *advice =
        advise(study, (struct advice_goal){"slowdown.p99", RESULT_FIGURE(slowdown.p99), 2,
                                           UNIT_PLAIN, NULL});
    /* No number of nodes makes up for the wait for other tasks. */
    if (!advice->met && study_is_of_batches(study) &&
        group_any_above(&study->all, RESULT_FIGURE(steps_s[RESULT_DEPEND].max), 0)) {
        struct advice_goal nearly = {"response_s.max", RESULT_FIGURE(response_s.max),
                                     near_best_response(advice), UNIT_SECONDS, NULL};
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
    return advise(study, (struct advice_goal){"wait_s.p99", RESULT_FIGURE(wait_s.p99), limit,
                                              UNIT_SECONDS, NULL});
}

void advice_destroy(struct advice *advice)
{
    for (size_t i = 0; i < advice->groups.count; i++) {
        free(advice->cases[i].name);
        free(advice->cases[i].picks);
        free(advice->cases[i].at_answer.runs);
        free(advice->cases[i].steps.each);
        group_free(&advice->cases[i].traces);
    }
    free(advice->cases);
    group_free(&advice->groups);
    free(advice->goal_name);
    free(advice);
}
