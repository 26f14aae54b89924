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
    struct timetable *staggered;
    int64_t step;
    int64_t *left; /* by entry: the time that it still needs */
    size_t *last;  /* by port: its last circuit on this switch, from 1; or 0 */
};

static int64_t free_from(const struct stagger *self, uint32_t port)
{
    return self->last[port] ? self->staggered->circuits[self->last[port] - 1].end : 0;
}

static void serve(struct stagger *self, uint32_t entry, const struct partial_day *day)
{
    struct timetable *staggered = self->staggered;
    const uint16_t *port = staggered->problem->entries[entry].port;
    int64_t time = MIN(self->left[entry], day->duration);
    if (!time)
        return;
    self->left[entry] -= time;
    if (!self->last[port[ROW]] || self->last[port[ROW]] != self->last[port[COLUMN]]) {
        int64_t start = stagger_round_up(
            MAX(free_from(self, port[ROW]), free_from(self, port[COLUMN])), self->step);
        *mem_append(staggered->circuits, staggered->circuit_count) = (struct timetable_circuit){
            start, start + staggered->problem->optics.night, entry, day->on_switch};
        self->last[port[ROW]] = self->last[port[COLUMN]] = staggered->circuit_count;
    }
    struct timetable_circuit *circuit = &staggered->circuits[self->last[port[ROW]] - 1];
    circuit->end += time;
    staggered->total = MAX(staggered->total, circuit->end);
}

static void serve_switch(struct stagger *self, const struct timetable *timetable, uint32_t k)
{
    AUTO_FREE size_t *last = self->last = mem_array(size_t, problem_ports(timetable->problem));
    for (size_t index = 0; index < timetable->day_count; index++) {
        const struct partial_day *day = &timetable->days[index];
        for (uint32_t i = 0; day->on_switch == k && i < day->count; i++)
            if (self->staggered->total <= timetable->total)
                serve(self, day->entries[i], day);
    }
    self->last = NULL;
}

struct timetable *stagger_days(struct timetable *timetable)
{
    const struct problem *problem = timetable->problem;
    if (!optics_keeps_lit(&problem->optics) || !timetable->day_count || timetable->has_multicast)
        return timetable;
    size_t circuits = 0;
    for (size_t day = 0; day < timetable->day_count; day++)
        circuits += timetable->days[day].count;
    AUTO_FREE int64_t *left = mem_array(int64_t, problem->count);
    for (uint32_t entry = 0; entry < problem->count; entry++)
        left[entry] = problem->entries[entry].time;
    struct stagger self = {
        .staggered = timetable_create(problem),
        .step = stagger_step(problem, circuits, timetable->day_count, timetable->total),
        .left = left};
    self.staggered->total = self.staggered->packet_end = timetable->packet_end;
    /* Backwards, so that of a wrapped day it is the part at a switch's end that gets shorter. */
    for (uint32_t k = problem->switches; k--;)
        serve_switch(&self, timetable, k);
    return timetable_keep_better(timetable, self.staggered);
}
