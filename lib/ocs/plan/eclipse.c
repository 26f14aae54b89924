/* Eclipse (Bojja Venkatakrishnan et al., 2016): again and again, the matching and duration that
 * serve most for each unit of time, night included. */
#include <sys/param.h>

#include "base/mem.h"
#include "ocs/plan/planners.h"
#include "ocs/plan/shortlist.h"

enum {
    /* The paper's search takes seconds for a full matrix of 150 ports, and hours for one of 1,024.
     * Beyond both limits it is narrowed, to a shortlist and to durations near the last. */
    EXACT_ENTRIES_MAX = 25000,
    EXACT_WIDTH_MAX = 32,
    NARROW_WIDTH = 12,
    NARROW_STEPS = 2,
};

struct eclipse {
    const struct problem *problem;
    struct shortlist *list;
    int64_t *durations; /* worth trying, in rising order */
    uint32_t duration_count;
    struct day day; /* the best that was tried */
    double yield;
};

static int rising(const void *first, const void *second)
{
    const int64_t *a = first, *b = second;
    return (*a > *b) - (*a < *b);
}

/* The best duration is what some entry still needs. */
static void list_durations(struct eclipse *self)
{
    const struct shortlist *list = self->list;
    for (uint32_t arc = 0; arc < list->count; arc++)
        self->durations[arc] = MIN(list->arcs[arc].left, self->problem->longest_day);
    qsort(self->durations, list->count, sizeof *self->durations, rising);
    self->duration_count = 1;
    for (uint32_t i = 1; i < list->count; i++)
        if (self->durations[i] != self->durations[self->duration_count - 1])
            self->durations[self->duration_count++] = self->durations[i];
}

/* Without nights many durations are equally good, and rounding must not favour the short ones. */
static bool is_as_good(double yield, double other)
{
    return yield >= other * (1 - 1e-12);
}

static double try_duration(struct eclipse *self, int64_t duration)
{
    struct shortlist *list = self->list;
    for (uint32_t arc = 0; arc < list->count; arc++)
        list->weights[arc] = MIN(list->arcs[arc].left, duration);
    double yield = shortlist_match(list) / (double)(duration + self->problem->optics.night);
    if (duration > self->day.duration ? is_as_good(yield, self->yield)
                                      : !is_as_good(self->yield, yield)) {
        self->yield = yield;
        self->day.duration = duration;
        shortlist_fill(list, &self->day);
    }
    return yield;
}

/* The paper's binary search for a peak. */
static void search(struct eclipse *self)
{
    list_durations(self);
    uint32_t low = 0, high = self->duration_count - 1;
    if (low == high)
        try_duration(self, self->durations[0]);
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        double shorter = try_duration(self, self->durations[middle]);
        if (is_as_good(try_duration(self, self->durations[middle + 1]), shorter))
            low = middle + 1;
        else
            high = middle;
    }
}

static void search_nearby(struct eclipse *self)
{
    for (int step = 0; step < NARROW_STEPS; step++)
        try_duration(self, self->day.duration);
}

/* Until an entry is finished, going on with the matching serves no less than before. */
static void prolong(struct day *day, const struct draft *draft)
{
    int64_t least = NEVER;
    for (uint32_t i = 0; i < day->count; i++)
        least = MIN(least, draft->left[day->entries[i]]);
    if (least > day->duration)
        day->duration = least - (least > draft->problem->longest_day
                                     ? least % draft->problem->longest_day
                                     : 0);
}

void plan_eclipse(struct draft *draft)
{
    const struct problem *problem = draft->problem;
    bool is_exact = problem->count <= MAX(EXACT_ENTRIES_MAX, EXACT_WIDTH_MAX * problem->size);
    struct eclipse self = {.problem = problem,
                           .list = shortlist_create(draft, is_exact ? problem->size : NARROW_WIDTH),
                           .durations = mem_array(int64_t, problem->count),
                           .day.entries = mem_array(uint32_t, problem->size)};
    while (draft->state == DRAFT_OPEN) {
        shortlist_update(self.list);
        self.yield = 0;
        if (is_exact || !draft->day_count)
            search(&self);
        else
            search_nearby(&self);
        prolong(&self.day, draft);
        draft_add(draft, &self.day);
    }
    shortlist_destroy(self.list);
    free(self.durations);
    free(self.day.entries);
}
