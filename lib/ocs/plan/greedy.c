#include "ocs/plan/greedy.h"

#include <sys/param.h>

#include "base/mem.h"
#include "ocs/plan/multicast.h"

/* Turns utilities, which are at most 2, into integer weights. */
#define WEIGHT_SCALE 0x1p50

/* The factors between the durations that are tried. */
static const double climb_step = 1.15;
static const double scan_step = 1.6;

/* While ports average more entries than this, days are alike, and only every eighth is searched. */
enum { DENSE_DEGREE = 64, DENSE_CLIMB_PERIOD = 8 };

/* An entry of a matching. Its utility is piecewise linear in the duration, and bends at `left`. */
struct point {
    int64_t left;
    double priority;
    double bonus;
};

struct greedy greedy_create(struct partial_schedule *partial, uint32_t width)
{
    const struct problem *problem = partial->problem;
    struct greedy greedy = {.partial = partial,
                            .list = candidates_create(partial, width),
                            .priority = mem_array(double, problem_ports(problem)),
                            .longest = problem->longest_day,
                            .day.entries = mem_array(uint32_t, problem->size),
                            .trial.entries = mem_array(uint32_t, problem->size),
                            .points = mem_array(struct point, problem->size)};
    for (uint32_t port = 0; port < problem_ports(problem); port++)
        greedy.priority[port] = 1;
    return greedy;
}

void greedy_free(struct greedy *greedy)
{
    candidates_free(&greedy->list);
    free(greedy->priority);
    free(greedy->day.entries);
    free(greedy->trial.entries);
    free(greedy->points);
}

bool greedy_begin(struct greedy *greedy)
{
    if (greedy->partial->state != PARTIAL_OPEN)
        return false;
    candidates_update(&greedy->list);
    greedy->utility = 0;
    return true;
}

static struct point point_of(const struct greedy *greedy, const struct candidate *arc)
{
    double row = greedy->priority[arc->port[ROW]], column = greedy->priority[arc->port[COLUMN]];
    return (struct point){arc->left, row + column,
                          row * (double)greedy->bonus[ROW] +
                              column * (double)greedy->bonus[COLUMN]};
}

static double span_of_day(const struct greedy *greedy, int64_t duration)
{
    return (double)(duration + greedy->partial->problem->optics.night);
}

static double match(struct greedy *greedy, int64_t duration)
{
    struct candidates *list = &greedy->list;
    double scale = WEIGHT_SCALE / span_of_day(greedy, duration);
    for (uint32_t arc = 0; arc < list->count; arc++) {
        struct point point = point_of(greedy, &list->arcs[arc]);
        double gain = point.priority * (double)MIN(point.left, duration) +
                      (point.left <= duration ? point.bonus : 0);
        list->weights[arc] = 1 + (int64_t)(gain * scale);
    }
    return candidates_match(list) / WEIGHT_SCALE;
}

/* Keeps the current matching with this duration if it is the best so far. Returns `utility`. */
static double consider(struct greedy *greedy, int64_t duration, double utility)
{
    if (duration > greedy->day.duration ? greedy_is_as_good(utility, greedy->utility)
                                        : !greedy_is_as_good(greedy->utility, utility)) {
        greedy->utility = utility;
        greedy->day.duration = duration;
        candidates_fill(&greedy->list, &greedy->day);
    }
    return utility;
}

double greedy_try(struct greedy *greedy, int64_t duration)
{
    return consider(greedy, duration, match(greedy, duration));
}

static int least_left_first(const void *first, const void *second)
{
    const struct point *a = first, *b = second;
    return (a->left > b->left) - (a->left < b->left);
}

/* Finds the best matching for `duration`, and then the best duration for that matching. */
static void try_around(struct greedy *greedy, int64_t duration)
{
    const struct candidates *list = &greedy->list;
    struct point *points = greedy->points;
    uint32_t count = 0;
    double finished = 0, busy = 0, best_utility = 0;
    match(greedy, duration);
    for (uint32_t row = 0; row < list->graph.nodes; row++) {
        if (list->chosen[row] != MATCHING_NONE) {
            points[count] = point_of(greedy, &list->arcs[list->chosen[row]]);
            busy += points[count++].priority;
        }
    }
    qsort(points, count, sizeof *points, least_left_first);
    for (uint32_t i = 0; i < count; i++) {
        int64_t end = MIN(points[i].left, greedy->longest);
        if (end == points[i].left) {
            finished += points[i].priority * (double)end + points[i].bonus;
            busy = MAX(0, busy - points[i].priority);
        }
        double utility = (finished + busy * (double)end) / span_of_day(greedy, end);
        if (greedy_is_as_good(utility, best_utility)) {
            best_utility = utility;
            duration = end;
        }
    }
    consider(greedy, duration, best_utility);
}

static void try_multicast(struct greedy *greedy, int64_t duration)
{
    match(greedy, duration);
    struct partial_day *trial = &greedy->trial;
    double weight = multicast_fill(&greedy->list, duration, trial);
    double utility = weight / WEIGHT_SCALE * span_of_day(greedy, duration) /
                     span_of_day(greedy, trial->duration);
    if (utility > greedy->utility) {
        struct partial_day beaten = greedy->day;
        greedy->day = *trial;
        greedy->utility = utility;
        *trial = beaten;
    }
}

/* Tries a duration, and returns whether it improved the best day. */
static bool probe(struct greedy *greedy, double duration)
{
    double before = greedy->utility;
    int64_t whole =
        duration < (double)greedy->longest ? MAX(1, (int64_t)duration) : greedy->longest;
    (greedy->multicast ? try_multicast : try_around)(greedy, whole);
    return !greedy_is_as_good(before, greedy->utility);
}

void greedy_scan(struct greedy *greedy)
{
    const struct candidates *list = &greedy->list;
    int64_t shortest = greedy->longest, longest = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const struct candidate *arc = &list->arcs[i];
        shortest = MIN(shortest, arc->left);
        longest = MAX(longest, greedy->multicast ? greedy->partial->backlogs[arc->port[ROW]].time
                                                 : arc->left);
    }
    /* No day has more utility than one that keeps all ports busy throughout. */
    double all_busy = 0;
    for (uint32_t port = 0; port < problem_ports(greedy->partial->problem); port++)
        all_busy += greedy->partial->backlogs[port].count ? greedy->priority[port] : 0;
    for (int64_t duration = MIN(longest, greedy->longest);;
         duration = (int64_t)((double)duration / scan_step)) {
        probe(greedy, (double)duration);
        double most =
            all_busy * (double)(duration + greedy->bonus[COLUMN]) / span_of_day(greedy, duration);
        if (duration <= shortest || greedy_is_as_good(greedy->utility, most))
            return;
    }
}

void greedy_climb(struct greedy *greedy)
{
    if (!greedy->utility)
        probe(greedy, (double)greedy->day.duration);
    if (greedy->partial->unfinished > DENSE_DEGREE * greedy->partial->problem->size &&
        greedy->partial->day_count % DENSE_CLIMB_PERIOD)
        return;
    double step =
        probe(greedy, (double)greedy->day.duration * climb_step) ? climb_step : 1 / climb_step;
    for (bool gains = true; gains;)
        gains = probe(greedy, (double)greedy->day.duration * step);
}

/* Extends the day until an entry finishes, since the same matching would be chosen until then. */
static void prolong(struct partial_day *day, const struct partial_schedule *partial)
{
    int64_t least = NEVER, longest = partial->problem->longest_day;
    for (uint32_t i = 0; i < day->count; i++)
        least = MIN(least, partial->left[day->entries[i]]);
    day->duration = MAX(day->duration, least > longest ? least - least % longest : least);
}

void greedy_commit(struct greedy *greedy)
{
    if (greedy->multicast && multicast_is_used(greedy->partial->problem, &greedy->day)) {
        partial_schedule_add_whole(greedy->partial, &greedy->day);
    } else {
        prolong(&greedy->day, greedy->partial);
        partial_schedule_add(greedy->partial, &greedy->day);
    }
}
