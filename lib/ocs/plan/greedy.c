#include "ocs/plan/greedy.h"

#include <sys/param.h>

#include "base/mem.h"
#include "ocs/plan/sharing.h"

/* Makes whole weights of yields, which are at most 2. */
#define WEIGHT_SCALE 0x1p50

/* From one duration that is tried to the next. */
static const double climb_step = 1.15;
static const double survey_step = 1.6;

/* While lines have over this many entries, one day is much like the last, and few need a climb. */
enum { CROWDED = 64, CROWDED_CLIMB_PERIOD = 8 };

/* An entry of a matching, as a place where its yield bends. */
struct point {
    int64_t left;
    double urgency;
    double bonus;
};

struct greedy *greedy_create(struct draft *draft, uint32_t width)
{
    const struct problem *problem = draft->problem;
    struct greedy *greedy = mem_new(struct greedy);
    *greedy = (struct greedy){.draft = draft,
                              .list = shortlist_create(draft, width),
                              .urgency = mem_array(double, problem_lines(problem)),
                              .longest = problem->longest_day,
                              .day.entries = mem_array(uint32_t, problem->size),
                              .trial.entries = mem_array(uint32_t, problem->size),
                              .points = mem_array(struct point, problem->size)};
    for (uint32_t line = 0; line < problem_lines(problem); line++)
        greedy->urgency[line] = 1;
    return greedy;
}

void greedy_destroy(struct greedy *greedy)
{
    if (!greedy)
        return;
    shortlist_destroy(greedy->list);
    free(greedy->urgency);
    free(greedy->day.entries);
    free(greedy->trial.entries);
    free(greedy->points);
    free(greedy);
}

bool greedy_begin(struct greedy *greedy)
{
    if (greedy->draft->state != DRAFT_OPEN)
        return false;
    shortlist_update(greedy->list);
    greedy->yield = 0;
    return true;
}

static struct point point_of(const struct greedy *greedy, const struct candidate *arc)
{
    double row = greedy->urgency[arc->line[ROW]], column = greedy->urgency[arc->line[COLUMN]];
    return (struct point){arc->left, row + column,
                          row * (double)greedy->bonus[ROW] +
                              column * (double)greedy->bonus[COLUMN]};
}

static double span_of_day(const struct greedy *greedy, int64_t duration)
{
    return (double)(duration + greedy->draft->problem->optics.night);
}

static double match(struct greedy *greedy, int64_t duration)
{
    struct shortlist *list = greedy->list;
    double scale = WEIGHT_SCALE / span_of_day(greedy, duration);
    for (uint32_t arc = 0; arc < list->count; arc++) {
        struct point point = point_of(greedy, &list->arcs[arc]);
        double gain = point.urgency * (double)MIN(point.left, duration) +
                      (point.left <= duration ? point.bonus : 0);
        list->weights[arc] = 1 + (int64_t)(gain * scale);
    }
    return shortlist_match(list) / WEIGHT_SCALE;
}

/* Keeps the matching, for this duration, if nothing has been better. */
static double consider(struct greedy *greedy, int64_t duration, double yield)
{
    if (duration > greedy->day.duration ? greedy_is_as_good(yield, greedy->yield)
                                        : !greedy_is_as_good(greedy->yield, yield)) {
        greedy->yield = yield;
        greedy->day.duration = duration;
        shortlist_fill(greedy->list, &greedy->day);
    }
    return yield;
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

/* Takes the matching for one duration, and then the duration that suits it best. */
static void try_around(struct greedy *greedy, int64_t duration)
{
    const struct shortlist *list = greedy->list;
    struct point *points = greedy->points;
    uint32_t count = 0;
    double finished = 0, busy = 0, best_yield = 0;
    match(greedy, duration);
    for (uint32_t row = 0; row < list->graph.nodes; row++) {
        if (list->chosen[row] != MATCHING_NONE) {
            points[count] = point_of(greedy, &list->arcs[list->chosen[row]]);
            busy += points[count++].urgency;
        }
    }
    qsort(points, count, sizeof *points, least_left_first);
    for (uint32_t i = 0; i < count; i++) {
        int64_t end = MIN(points[i].left, greedy->longest);
        if (end == points[i].left) {
            finished += points[i].urgency * (double)end + points[i].bonus;
            busy = MAX(0, busy - points[i].urgency);
        }
        double yield = (finished + busy * (double)end) / span_of_day(greedy, end);
        if (greedy_is_as_good(yield, best_yield)) {
            best_yield = yield;
            duration = end;
        }
    }
    consider(greedy, duration, best_yield);
}

static void try_shared(struct greedy *greedy, int64_t duration)
{
    match(greedy, duration);
    struct day *trial = &greedy->trial;
    double weight = sharing_fill(greedy->list, duration, trial);
    double yield = weight / WEIGHT_SCALE * span_of_day(greedy, duration) /
                   span_of_day(greedy, trial->duration);
    if (yield > greedy->yield) {
        struct day beaten = greedy->day;
        greedy->day = *trial;
        greedy->yield = yield;
        *trial = beaten;
    }
}

/* Returns whether that was an improvement. */
static bool probe(struct greedy *greedy, double duration)
{
    double before = greedy->yield;
    int64_t whole =
        duration < (double)greedy->longest ? MAX(1, (int64_t)duration) : greedy->longest;
    (greedy->may_share ? try_shared : try_around)(greedy, whole);
    return !greedy_is_as_good(before, greedy->yield);
}

void greedy_survey(struct greedy *greedy)
{
    const struct shortlist *list = greedy->list;
    int64_t shortest = greedy->longest, longest = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const struct candidate *arc = &list->arcs[i];
        shortest = MIN(shortest, arc->left);
        longest = MAX(longest,
                      greedy->may_share ? greedy->draft->backlogs[arc->line[ROW]].time : arc->left);
    }
    /* No day yields more than if all lines were busy throughout. */
    double all_busy = 0;
    for (uint32_t line = 0; line < problem_lines(greedy->draft->problem); line++)
        all_busy += greedy->draft->backlogs[line].count ? greedy->urgency[line] : 0;
    for (int64_t duration = MIN(longest, greedy->longest);;
         duration = (int64_t)((double)duration / survey_step)) {
        probe(greedy, (double)duration);
        double most =
            all_busy * (double)(duration + greedy->bonus[COLUMN]) / span_of_day(greedy, duration);
        if (duration <= shortest || greedy_is_as_good(greedy->yield, most))
            return;
    }
}

void greedy_climb(struct greedy *greedy)
{
    if (!greedy->yield)
        probe(greedy, (double)greedy->day.duration);
    if (greedy->draft->unfinished > CROWDED * greedy->draft->problem->size &&
        greedy->draft->day_count % CROWDED_CLIMB_PERIOD)
        return;
    double step =
        probe(greedy, (double)greedy->day.duration * climb_step) ? climb_step : 1 / climb_step;
    for (bool gains = true; gains;)
        gains = probe(greedy, (double)greedy->day.duration * step);
}

/* Until an entry is finished, the same matching would be chosen again. */
static void prolong(struct day *day, const struct draft *draft)
{
    int64_t least = NEVER, longest = draft->problem->longest_day;
    for (uint32_t i = 0; i < day->count; i++)
        least = MIN(least, draft->left[day->entries[i]]);
    day->duration = MAX(day->duration, least > longest ? least - least % longest : least);
}

void greedy_commit(struct greedy *greedy)
{
    if (greedy->may_share && sharing_is_used(greedy->draft->problem, &greedy->day)) {
        draft_add_whole(greedy->draft, &greedy->day);
    } else {
        prolong(&greedy->day, greedy->draft);
        draft_add(greedy->draft, &greedy->day);
    }
}
