#include "ocs/plan/parallel_plan.h"

#include <sys/param.h>

#include "base/mem.h"

enum { SWAPS_MAX = 2000 };

struct parallel_plan *parallel_plan_create(const struct problem *problem)
{
    struct parallel_plan *plan = mem_new(struct parallel_plan);
    *plan = (struct parallel_plan){.problem = problem, .state = PARTIAL_DONE};
    return plan;
}

void parallel_plan_destroy(struct parallel_plan *plan)
{
    if (!plan)
        return;
    for (size_t day = 0; day < plan->day_count; day++)
        free(plan->days[day].entries);
    free(plan->days);
    free(plan->circuits);
    free(plan);
}

void parallel_plan_add_day(struct parallel_plan *plan, const struct partial_day *day)
{
    struct partial_day copy = {day->duration, 0, mem_array(uint32_t, day->count), day->on_switch};
    for (uint32_t i = 0; i < day->count; i++)
        if (day->entries[i] != NO_ENTRY)
            copy.entries[copy.count++] = day->entries[i];
    *mem_append(plan->days, plan->day_count) = copy;
}

static int by_switch_then_start(const void *first, const void *second)
{
    const struct parallel_plan_circuit *a = first, *b = second;
    if (a->on_switch != b->on_switch)
        return a->on_switch < b->on_switch ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

void parallel_plan_sort_circuits(struct parallel_plan *plan)
{
    if (plan->circuits)
        qsort(plan->circuits, plan->circuit_count, sizeof *plan->circuits, by_switch_then_start);
}

/* Sets the total once the days are in place. */
static struct parallel_plan *finish(struct parallel_plan *plan,
                                    const struct partial_schedule *series)
{
    const struct problem *problem = plan->problem;
    int64_t ends[OPTICS_SWITCHES_MAX] = {0};
    plan->state = series->state;
    if (series->problem->packet_rate)
        plan->total = plan->packet_end =
            series->total / problem->switches + (series->total % problem->switches > 0);
    for (const struct partial_day *day = plan->days; day && day < plan->days + plan->day_count;
         day++) {
        ends[day->on_switch] += problem->optics.night + day->duration;
        plan->total = MAX(plan->total, ends[day->on_switch]);
        plan->has_multicast |= partial_day_has_multicast(problem, day);
    }
    return plan;
}

struct parallel_plan *parallel_plan_deal(const struct problem *problem,
                                         const struct partial_schedule *series)
{
    struct parallel_plan *plan = parallel_plan_create(problem);
    int64_t ends[OPTICS_SWITCHES_MAX] = {0};
    for (size_t index = 0; series->state == PARTIAL_DONE && index < series->day_count; index++) {
        struct partial_day day = series->days[index];
        for (uint32_t k = 0; k < problem->switches; k++)
            day.on_switch = ends[k] < ends[day.on_switch] ? k : day.on_switch;
        ends[day.on_switch] += problem->optics.night + day.duration;
        parallel_plan_add_day(plan, &day);
    }
    return finish(plan, series);
}

/* Returns whether the days fit if no switch goes past `end`. Adds them to `plan`, if any. */
static bool wrap(const struct problem *problem, const struct partial_schedule *series, int64_t end,
                 struct parallel_plan *plan)
{
    uint32_t on_switch = 0;
    int64_t room = end - problem->optics.night; /* for the switch's next day */
    for (size_t index = 0; index < series->day_count; index++) {
        struct partial_day part = series->days[index];
        for (int64_t rest = part.duration; rest; rest -= part.duration) {
            for (; room <= 0; room = end - problem->optics.night)
                if (++on_switch == problem->switches)
                    return false;
            part.duration = MIN(rest, room);
            part.on_switch = on_switch;
            room -= part.duration + problem->optics.night;
            if (plan)
                parallel_plan_add_day(plan, &part);
        }
    }
    return true;
}

/* Returns the earliest end for which the days fit, given one that is late `enough`. */
static int64_t earliest_end(const struct problem *problem, const struct partial_schedule *series,
                            int64_t enough)
{
    for (int64_t low = 0; low < enough;) {
        int64_t middle = low + (enough - low) / 2;
        if (wrap(problem, series, middle, NULL))
            enough = middle;
        else
            low = middle + 1;
    }
    return enough;
}

struct parallel_plan *parallel_plan_wrap(const struct problem *problem,
                                         const struct partial_schedule *series)
{
    if (problem->switches == 1 || series->state != PARTIAL_DONE)
        return parallel_plan_deal(problem, series);
    struct parallel_plan *plan = parallel_plan_create(problem);
    wrap(problem, series, earliest_end(problem, series, series->total), plan);
    return finish(plan, series);
}

static void swap_days(struct partial_day *a, struct partial_day *b)
{
    struct partial_day day = *a;
    *a = *b;
    *b = day;
}

void parallel_plan_order_for_wrap(const struct problem *problem, struct partial_schedule *series,
                                  struct random *random)
{
    size_t count = series->day_count;
    for (size_t day = 1; day < count; day++)
        swap_days(&series->days[day], &series->days[random_below(random, day + 1)]);
    int64_t end = earliest_end(problem, series, series->total);
    for (size_t swaps = problem->switches > 1 ? MIN(SWAPS_MAX, count * count * count) : 0;
         swaps--;) {
        struct partial_day *a = &series->days[random_below(random, count)];
        struct partial_day *b = &series->days[random_below(random, count)];
        swap_days(a, b);
        if (!wrap(problem, series, end, NULL))
            swap_days(a, b);
        else if (wrap(problem, series, end - 1, NULL))
            end = earliest_end(problem, series, end - 1);
    }
}

struct parallel_plan *parallel_plan_keep_better(struct parallel_plan *incumbent,
                                                struct parallel_plan *other)
{
    bool wins = !incumbent || parallel_plan_total(other) < parallel_plan_total(incumbent);
    parallel_plan_destroy(wins ? incumbent : other);
    return wins ? other : incumbent;
}
