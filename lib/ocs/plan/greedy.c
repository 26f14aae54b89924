#include "ocs/plan/greedy.h"

#include <sys/param.h>

#include "base/mem.h"
#include "ocs/plan/candidates.h"

/* Turns utilities, which are at most 2, into integer weights. */
#define WEIGHT_SCALE 0x1p50

/* The factors between the durations that are tried. */
static const double climb_step = 1.15;
static const double scan_step = 1.6;

/* While ports average more entries than this, days are alike, and only every eighth is searched. */
enum { DENSE_DEGREE = 64, DENSE_CLIMB_PERIOD = 8 };

enum {
    GREEDY_WIDTH = 16, /* the candidates of each port */

    /* Eclipse's search takes seconds for a full matrix of 150 ports, and grows with the fourth
     * power. Beyond both limits it tries only a few entries of each port, and durations near the
     * last. */
    EXACT_ENTRIES_MAX = 25000,
    EXACT_ENTRIES_PER_PORT_MAX = 32,
};

/* An entry of a matching. Its utility is piecewise linear in the duration, and bends at `left`. */
struct point {
    int64_t left;
    double priority;
    double bonus;
};

/* A day's utility is a sum over its entries and both their ports: the port's priority times the
 * time served, plus the port's bonus if the entry is finished. */
struct greedy {
    struct partial_schedule *partial;
    struct candidates list;
    double *priority;     /* by port: at most 1, which is the default */
    int64_t bonus[SIDES]; /* at most a night; 0 by default */
    bool multicast;       /* a sender may have several receivers */
    int64_t longest;      /* the longest day to try */

    struct partial_day day; /* the best day so far */
    double utility;

    struct partial_day trial;
    struct point *points;
};

/* Compares with a tolerance. Without nights many durations are equally good, and rounding must not
 * favour the short ones. */
static bool greedy_is_as_good(double utility, double other)
{
    return utility >= other * (1 - 1e-12);
}

/* `width` is passed to candidates_create(). */
static struct greedy greedy_create(struct partial_schedule *partial, uint32_t width)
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

static void greedy_free(struct greedy *greedy)
{
    candidates_free(&greedy->list);
    free(greedy->priority);
    free(greedy->day.entries);
    free(greedy->trial.entries);
    free(greedy->points);
}

/* Starts the search for a day. Returns false if the schedule needs no more days. */
static bool greedy_begin(struct greedy *greedy)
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

/* Returns the utility of the best matching for that duration. */
static double greedy_try(struct greedy *greedy, int64_t duration)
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
    double weight = candidates_fill_multicast(&greedy->list, duration, trial);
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

/* Tries durations of every magnitude. */
static void greedy_scan(struct greedy *greedy)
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

/* Hill-climbs from the last day's duration. */
static void greedy_climb(struct greedy *greedy)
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

/* Adds the best day to the schedule. */
static void greedy_commit(struct greedy *greedy)
{
    if (greedy->multicast && partial_day_has_multicast(greedy->partial->problem, &greedy->day)) {
        partial_schedule_add_whole(greedy->partial, &greedy->day);
    } else {
        prolong(&greedy->day, greedy->partial);
        partial_schedule_add(greedy->partial, &greedy->day);
    }
}

static int rising(const void *first, const void *second)
{
    const int64_t *a = first, *b = second;
    return (*a > *b) - (*a < *b);
}

/* Lists the distinct times that entries still need, and returns their number. The best duration is
 * one of them. */
static uint32_t list_durations(const struct greedy *greedy, int64_t *durations)
{
    const struct candidates *list = &greedy->list;
    for (uint32_t arc = 0; arc < list->count; arc++)
        durations[arc] = MIN(list->arcs[arc].left, greedy->longest);
    qsort(durations, list->count, sizeof *durations, rising);
    uint32_t count = 1;
    for (uint32_t i = 1; i < list->count; i++)
        if (durations[i] != durations[count - 1])
            durations[count++] = durations[i];
    return count;
}

/* Eclipse's binary search for a local maximum of the utility. */
static void bisect(struct greedy *greedy)
{
    AUTO_FREE int64_t *durations = mem_array(int64_t, greedy->list.count);
    uint32_t low = 0, high = list_durations(greedy, durations) - 1;
    if (low == high)
        greedy_try(greedy, durations[0]);
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        double shorter = greedy_try(greedy, durations[middle]);
        if (greedy_is_as_good(greedy_try(greedy, durations[middle + 1]), shorter))
            low = middle + 1;
        else
            high = middle;
    }
}

void eclipse_plan(struct partial_schedule *partial)
{
    uint32_t size = partial->problem->size;
    bool is_exact =
        partial->problem->count <= MAX(EXACT_ENTRIES_MAX, EXACT_ENTRIES_PER_PORT_MAX * size);
    AUTO(greedy_free) struct greedy greedy = greedy_create(partial, is_exact ? size : GREEDY_WIDTH);
    while (greedy_begin(&greedy)) {
        if (is_exact || !partial->day_count)
            bisect(&greedy);
        else
            greedy_climb(&greedy);
        greedy_commit(&greedy);
    }
}

/* Traffic that goes by packet needs no night, so a packet switch lowers the bonus. One with a tenth
 * of the rate lowers it to a quarter. */
static const double packet_discount = 30;

static int64_t load_of(const struct greedy *greedy, uint32_t port)
{
    const struct partial_backlog *backlog = &greedy->partial->backlogs[port];
    return backlog->time +
           backlog->count * greedy->bonus[port < greedy->partial->problem->size ? ROW : COLUMN];
}

static void weigh_ports(struct greedy *greedy, double slack_scale)
{
    uint32_t ports = problem_ports(greedy->partial->problem), most_entries = 1;
    int64_t heaviest = 0;
    for (uint32_t port = 0; port < ports; port++) {
        heaviest = MAX(heaviest, load_of(greedy, port));
        if (!greedy->multicast || port >= greedy->partial->problem->size)
            most_entries = MAX(most_entries, greedy->partial->backlogs[port].count);
    }
    double scale = slack_scale * (double)heaviest / most_entries;
    for (uint32_t port = 0; port < ports; port++) {
        double root = scale / (scale + (double)(heaviest - load_of(greedy, port)));
        greedy->priority[port] = root * root * root * root;
    }
}

/* Limits the next day to the time at which the packet switch would catch up, since a multicast day
 * cannot be cut short afterwards. */
static void look_ahead(struct greedy *greedy)
{
    const struct partial_schedule *partial = greedy->partial;
    int64_t useful =
        partial_schedule_next_day_end(partial) - partial->total - partial->problem->optics.night;
    greedy->longest = MIN(partial->problem->longest_day, MAX(1, useful));
}

struct partial_schedule *greedy_plan(const struct problem *problem,
                                     const struct greedy_tuning *tuning, int64_t cutoff)
{
    struct partial_schedule *partial = partial_schedule_create(problem, cutoff);
    AUTO(greedy_free) struct greedy greedy = greedy_create(partial, GREEDY_WIDTH);
    greedy.multicast = tuning->multicast;
    greedy.bonus[COLUMN] = (int64_t)(tuning->bonus * (double)problem->optics.night /
                                     (1 + packet_discount * problem_packet_share(problem)));
    greedy.bonus[ROW] = tuning->multicast ? 0 : greedy.bonus[COLUMN];
    while (greedy_begin(&greedy)) {
        weigh_ports(&greedy, tuning->slack_scale);
        if (tuning->multicast && problem->packet_rate)
            look_ahead(&greedy);
        if (!partial->day_count)
            greedy_scan(&greedy);
        greedy_climb(&greedy);
        greedy_commit(&greedy);
    }
    return partial;
}
