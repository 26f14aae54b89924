#include "ocs/plan/wiring.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

struct wiring {
    const struct problem *problem;
    struct schedule *schedule;
    size_t days_left;
    int16_t from[OPTICS_PORTS_MAX]; /* the next day's setting */
};

static uint16_t switch_port_of(const struct problem *problem, uint32_t entry, int side)
{
    return problem->switch_port[problem->entries[entry].port[side]];
}

static void connect(struct wiring *self, uint32_t entry)
{
    self->from[switch_port_of(self->problem, entry, COLUMN)] =
        (int16_t)switch_port_of(self->problem, entry, ROW);
}

static void disconnect_all(struct wiring *self)
{
    memset(self->from, -1, self->schedule->ports * sizeof *self->from);
}

/* Returns the duration that a day has in the schedule, where it may include its night. */
static int64_t duration_of(const struct schedule *schedule, const struct partial_day *day)
{
    return day->duration + (optics_keeps_lit(&schedule->optics) ? schedule->optics.night : 0);
}

/* Adds the setting as a day. Returns false if there are too many. */
static bool add_setting(struct wiring *self, uint32_t on_switch, int64_t duration)
{
    struct schedule_switch *one = &self->schedule->switches[on_switch];
    size_t ports = self->schedule->ports;
    if (!self->days_left)
        return false;
    self->days_left--;
    *mem_append(one->days, one->day_count) = (struct schedule_day){
        duration, memcpy(mem_array(int16_t, ports), self->from, ports * sizeof *self->from)};
    return true;
}

/* `served` has the time that each entry has had, or is NULL if senders divide their time. */
static bool add_day(struct wiring *self, const struct partial_day *day, int64_t *served)
{
    disconnect_all(self);
    for (uint32_t i = 0; i < day->count; i++) {
        uint32_t entry = day->entries[i];
        if (served && served[entry] >= self->problem->entries[entry].time)
            continue;
        connect(self, entry);
        if (served)
            served[entry] += day->duration;
    }
    return add_setting(self, day->on_switch, duration_of(self->schedule, day));
}

/* Adds the circuits of one switch, which are sorted by start. A day begins wherever one starts. A
 * circuit that ends within a day stays connected, and idle, for the rest of it. */
static bool add_circuits(struct wiring *self, const struct parallel_plan_circuit *circuits,
                         size_t count)
{
    AUTO_FREE int64_t *ends = mem_array(int64_t, self->schedule->ports); /* by receiver */
    int64_t day_start = 0, last_end = 0;
    disconnect_all(self);
    for (size_t i = 0; i < count; i++) {
        connect(self, circuits[i].entry);
        ends[switch_port_of(self->problem, circuits[i].entry, COLUMN)] = circuits[i].end;
        last_end = MAX(last_end, circuits[i].end);
        int64_t day_end = i + 1 < count ? circuits[i + 1].start : last_end;
        if (day_end == circuits[i].start)
            continue;
        if (!add_setting(self, circuits[i].on_switch, day_end - day_start))
            return false;
        day_start = day_end;
        for (uint32_t receiver = 0; receiver < self->schedule->ports; receiver++)
            if (ends[receiver] <= day_start)
                self->from[receiver] = -1;
    }
    return true;
}

bool wiring_add_days(struct schedule *schedule, struct parallel_plan *plan)
{
    const struct problem *problem = plan->problem;
    struct wiring self = {problem, schedule, .days_left = partial_schedule_days_max(problem)};
    AUTO_FREE int64_t *served = plan->has_multicast ? NULL : mem_array(int64_t, problem->count);
    parallel_plan_sort_circuits(plan);
    const struct parallel_plan_circuit *circuits = plan->circuits;
    bool fits = true;
    size_t end = 0;
    for (uint32_t k = 0; fits && k < problem->switches; k++) {
        for (size_t day = 0; fits && day < plan->day_count; day++)
            if (plan->days[day].on_switch == k)
                fits = add_day(&self, &plan->days[day], served);
        size_t first = end;
        while (circuits && end < plan->circuit_count && circuits[end].on_switch == k)
            end++;
        if (end > first)
            fits = add_circuits(&self, circuits + first, end - first);
    }
    return fits;
}

/* SCST connects every circuit of its shift, whether or not it has anything to carry. */
void wiring_add_shifts(struct schedule *schedule, const struct parallel_plan *plan)
{
    uint32_t ports = schedule->ports;
    for (size_t index = 0; index < plan->day_count; index++) {
        const struct partial_day *day = &plan->days[index];
        uint32_t shift = optics_shift_of((int64_t)index, ports);
        int16_t *from = mem_array(int16_t, ports);
        for (uint32_t receiver = 0; receiver < ports; receiver++)
            from[receiver] = (int16_t)((receiver + ports - shift) % ports);
        struct schedule_switch *one = &schedule->switches[day->on_switch];
        *mem_append(one->days, one->day_count) =
            (struct schedule_day){duration_of(schedule, day), from};
    }
}
