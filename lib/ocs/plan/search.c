#include "ocs/plan/search.h"

#include <sys/param.h>

#include "base/mem.h"
#include "ocs/plan/duration_lp.h"
#include "ocs/plan/port_bound.h"
#include "ocs/plan/repair.h"

/* Work is counted in slots visited, each of which takes some 10 ns. */
enum {
    WORK_PER_ENTRY = 900,
    HYBRID_WORK_PER_ENTRY = 150, /* with a packet switch there is little to gain */
    WORK_MAX = 100000000,
    SMALL_ENTRIES = 100, /* smaller problems get quadratically less, as `sim` plans often */
    LP_WORK = 20000,     /* about what starting GLPK costs */
    SLOTS_MAX = 1 << 24,
    ROUNDS = 2,
    DROP_DRAWS = 7, /* the shortest of this many random days is dropped */
};

static const double drop_chance = 0.3;
static const double shift_chance = 0.2; /* that another day gets part of what is cut */

struct search {
    struct assignment *best, *trial;
    struct repair repair;
    struct random random;
    int64_t total, bound;
    uint64_t work;
};

static uint32_t any_day(struct search *self)
{
    return random_below(&self->random, self->trial->days);
}

/* Drops a short day. This and cut_day() return the time that they free. */
static double drop_day(struct search *self)
{
    struct assignment *trial = self->trial;
    uint32_t day = any_day(self);
    for (int draw = 1; draw < DROP_DRAWS; draw++) {
        uint32_t other = any_day(self);
        day = trial->durations[other] < trial->durations[day] ? other : day;
    }
    double freed = (double)(trial->durations[day] + trial->problem->optics.night);
    assignment_set_duration(trial, day, 0);
    return freed;
}

static void change_any_day(struct search *self, double change)
{
    struct assignment *trial = self->trial;
    uint32_t day = any_day(self);
    int64_t duration = trial->durations[day] + (int64_t)change;
    assignment_set_duration(trial, day, MAX(0, MIN(duration, trial->problem->longest_day)));
}

/* `excess` is the total's distance from the bound, divided by the number of days. */
static double cut_day(struct search *self, double excess)
{
    double cut = 1 + 1.5 * excess / (1 + 6 * random_unit(&self->random));
    if (random_unit(&self->random) < shift_chance) {
        cut *= 2;
        change_any_day(self, cut * random_unit(&self->random));
    }
    change_any_day(self, -cut);
    return cut;
}

static void keep_if_shorter(struct search *self)
{
    struct assignment *trial = self->trial;
    int64_t total = assignment_total(trial);
    if (total >= self->total)
        return;
    self->total = total;
    self->trial = self->best;
    self->best = trial;
}

static void try_cut(struct search *self)
{
    struct assignment *trial = self->trial;
    const struct problem *problem = trial->problem;
    assignment_copy(trial, self->best);
    self->work += (uint64_t)problem->size * trial->days_max / 4 + 20;
    double excess = (double)(self->total - self->bound) / trial->days;
    double freed =
        random_unit(&self->random) < drop_chance ? drop_day(self) : cut_day(self, excess);
    /* The packet switch fills whatever time it is given, so it must be given markedly less. */
    int64_t gain = 1 + (problem->packet_rate ? (int64_t)(excess / 4) : 0);
    struct repair_limits limits = {.total_max = self->total - gain,
                                   .eviction_cost = freed / 4,
                                   .work_max = (uint64_t)trial->days * (problem->count / 16 + 30)};
    bool is_repaired = repair_run(&self->repair, trial, &limits);
    self->work += self->repair.work;
    if (is_repaired) {
        assignment_trim(trial, any_day(self));
        keep_if_shorter(self);
    }
}

static bool may_improve(const struct search *self)
{
    return self->best->days && !port_bound_is_near(self->total, self->bound);
}

static void try_lp(struct search *self)
{
    if (!may_improve(self))
        return;
    assignment_copy(self->trial, self->best);
    duration_lp_fit(self->trial);
    keep_if_shorter(self);
}

static void run_search(struct search *self)
{
    uint64_t entries = self->best->problem->count;
    uint64_t per_entry = self->best->problem->packet_rate ? HYBRID_WORK_PER_ENTRY : WORK_PER_ENTRY;
    uint64_t budget =
        MIN(WORK_MAX, entries * per_entry * MIN(entries, SMALL_ENTRIES) / SMALL_ENTRIES);
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        if (budget >= LP_WORK && (round == 1 || !self->best->problem->packet_rate))
            try_lp(self);
        while (self->work < budget * round / ROUNDS && may_improve(self))
            try_cut(self);
    }
    try_lp(self);
}

struct partial_schedule *search_improve(struct partial_schedule *partial, int64_t bound)
{
    if (partial->state != PARTIAL_DONE || port_bound_is_near(partial->total, bound) ||
        partial->day_count * problem_ports(partial->problem) > SLOTS_MAX)
        return partial;
    AUTO(assignment_free)
    struct assignment first =
        assignment_create(partial->problem, partial->days, partial->day_count);
    AUTO(assignment_free)
    struct assignment second =
        assignment_create(partial->problem, partial->days, partial->day_count);
    struct search self = {&first, &second, .random = {1}, .total = assignment_total(&first),
                          .bound = bound};
    self.repair = repair_create(&first, &self.random);
    if (self.total != NEVER)
        run_search(&self);
    repair_free(&self.repair);
    struct partial_schedule *shorter = partial_schedule_create(partial->problem, partial->total);
    assignment_to_schedule(self.best, shorter);
    return partial_schedule_keep_better(partial, shorter);
}
