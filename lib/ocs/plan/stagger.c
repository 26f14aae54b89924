#include "ocs/plan/stagger.h"

#include <sys/param.h>

#include "base/mem.h"

enum {
    SMALL_CELLS = 1 << 21, /* so many days times ports make a file of some 8 MB */

    /* A circuit waits half a step on average, so this costs a port some 1.5% at worst. */
    STEPS_PER_CIRCUIT = 32,
};

int64_t stagger_step(const struct problem *problem, size_t circuits, size_t days, int64_t total)
{
    size_t degree = 0;
    for (uint32_t port = 0; port < problem_ports(problem); port++)
        degree = MAX(degree, problem->first[port + 1] - problem->first[port]);
    size_t starts =
        MAX(SMALL_CELLS / problem->switch_ports, MAX(STEPS_PER_CIRCUIT * degree, 4 * days));
    starts = MIN(starts, partial_schedule_days_max(problem) / 2);
    return circuits <= starts ? 1 : 1 + total / (int64_t)(starts / problem->switches);
}

struct stagger {
    struct parallel_plan *staggered;
    int64_t step;
    int64_t *left; /* by entry: the time that it still needs */
    size_t *last;  /* by switch and port: its last circuit, from 1; or 0 */
};

static struct stagger stagger_create(const struct parallel_plan *plan, int64_t step)
{
    const struct problem *problem = plan->problem;
    struct stagger self = {parallel_plan_create(problem), step, mem_array(int64_t, problem->count),
                           mem_array(size_t, (size_t)problem_ports(problem) * problem->switches)};
    self.staggered->total = self.staggered->packet_end = plan->packet_end;
    for (uint32_t entry = 0; entry < problem->count; entry++)
        self.left[entry] = problem->entries[entry].time;
    return self;
}

static void stagger_free(struct stagger *self)
{
    free(self->left);
    free(self->last);
}

static int64_t end_of(const struct stagger *self, size_t circuit)
{
    return circuit ? self->staggered->circuits[circuit - 1].end : 0;
}

/* Serves the entry for up to `duration`, as soon as both its ports are free on that switch. */
static void serve(struct stagger *self, uint32_t entry, int64_t duration, uint32_t on_switch)
{
    struct parallel_plan *staggered = self->staggered;
    const struct problem *problem = staggered->problem;
    size_t *last = &self->last[(size_t)on_switch * problem_ports(problem)];
    size_t *row = &last[problem->entries[entry].port[ROW]],
           *column = &last[problem->entries[entry].port[COLUMN]];
    int64_t time = MIN(self->left[entry], duration);
    if (!time)
        return;
    self->left[entry] -= time;
    if (!*row || *row != *column) {
        int64_t start =
            stagger_round_up(MAX(end_of(self, *row), end_of(self, *column)), self->step);
        *mem_append(staggered->circuits, staggered->circuit_count) =
            (struct parallel_plan_circuit){start, start + problem->optics.night, entry, on_switch};
        *row = *column = staggered->circuit_count;
    }
    staggered->circuits[*row - 1].end += time;
    staggered->total = MAX(staggered->total, end_of(self, *row));
}

struct parallel_plan *stagger_days(struct parallel_plan *plan)
{
    const struct problem *problem = plan->problem;
    if (!optics_keeps_lit(&problem->optics) || !plan->day_count || plan->has_multicast)
        return plan;
    const struct partial_day *days = plan->days, *end = days + plan->day_count;
    size_t circuits = 0;
    for (const struct partial_day *day = days; day < end; day++)
        circuits += day->count;
    AUTO(stagger_free)
    struct stagger self =
        stagger_create(plan, stagger_step(problem, circuits, plan->day_count, plan->total));
    /* Backwards, so that of a wrapped day it is the part at a switch's end that gets shorter. */
    for (uint32_t k = problem->switches; k--;)
        for (const struct partial_day *day = days;
             day < end && self.staggered->total <= plan->total; day++)
            for (uint32_t i = 0; day->on_switch == k && i < day->count; i++)
                serve(&self, day->entries[i], day->duration, k);
    return parallel_plan_keep_better(plan, self.staggered);
}

struct parallel_plan *stagger_circuits(struct parallel_plan *plan, int64_t step)
{
    AUTO(stagger_free) struct stagger self = stagger_create(plan, step);
    parallel_plan_sort_circuits(plan);
    for (size_t i = 0; i < plan->circuit_count; i++) {
        const struct parallel_plan_circuit *circuit = &plan->circuits[i];
        serve(&self, circuit->entry, circuit->end - circuit->start - plan->problem->optics.night,
              circuit->on_switch);
    }
    parallel_plan_destroy(plan);
    return self.staggered;
}
