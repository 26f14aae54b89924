/* The program has a variable for each day and one for the total. It has a constraint for each
 * switch, and one for each entry, of which only a few are tight. So GLPK solves the dual by column
 * generation: each variable is a row, whose price is the duration, and a constraint becomes a
 * column once the prices violate it.
 *
 * With a packet switch, a constraint covers a set of one port's entries: what their days leave of
 * them must fit into the total. The most violated set is that of all under-served entries. */
#include "ocs/plan/duration_lp.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "graph/lp.h"

enum { DAYS_MAX = 400, ROUNDS_MAX = 40 };

/* This is in mean days. GLPK's own tolerance is a tenth of it. */
static const double tolerance = 1e-6;

struct duration_lp {
    struct assignment *assignment;
    struct lp *lp;
    uint32_t total_row;
    double unit; /* the unit of time, which is the mean day */
    double *durations;
    double total;
    double *shortfall; /* by entry */
};

static void add_variables(struct duration_lp *self)
{
    const struct assignment *assignment = self->assignment;
    const struct problem *problem = assignment->problem;
    for (uint32_t day = 0; day < assignment->days; day++)
        lp_add_row(self->lp, -INFINITY, 0);
    self->total_row = lp_add_row(self->lp, -INFINITY, 1);
    for (uint32_t k = 0; k < problem->switches; k++) {
        int64_t nights = 0;
        for (uint32_t day = 0; day < assignment->days; day++) {
            if (assignment->on_switch[day] == k) {
                lp_put(self->lp, day, -1);
                nights += problem->optics.night;
            }
        }
        lp_put(self->lp, self->total_row, 1);
        lp_add_column(self->lp, LP_REAL, -(double)nights / self->unit, INFINITY);
    }
    for (uint32_t day = 0; problem->longest_day < OPTICS_TIME_MAX && day < assignment->days;
         day++) {
        lp_put(self->lp, day, -1);
        lp_add_column(self->lp, LP_REAL, (double)problem->longest_day / self->unit, INFINITY);
    }
}

static void find_shortfalls(struct duration_lp *self)
{
    const struct assignment *assignment = self->assignment;
    for (uint32_t entry = 0; entry < assignment->problem->count; entry++)
        self->shortfall[entry] = (double)assignment->problem->entries[entry].time / self->unit;
    for (uint32_t row = 0; row < assignment->problem->size; row++) {
        const uint32_t *slots = assignment_slots(assignment, row);
        for (uint32_t day = 0; day < assignment->days; day++)
            if (slots[day] != NO_ENTRY)
                self->shortfall[slots[day]] -= self->durations[day];
    }
}

static void require_entry(struct duration_lp *self, uint32_t index)
{
    const struct problem_entry *entry = &self->assignment->problem->entries[index];
    const uint32_t *slots = assignment_slots(self->assignment, entry->port[ROW]);
    for (uint32_t day = 0; day < self->assignment->days; day++)
        if (slots[day] == index)
            lp_put(self->lp, day, 1);
    lp_add_column(self->lp, LP_REAL, -(double)entry->time / self->unit, INFINITY);
}

/* Adds a constraint for the most under-served entry of each day. Returns whether it added any. */
static bool require_entries(struct duration_lp *self)
{
    bool added = false;
    for (uint32_t day = 0; day < self->assignment->days; day++) {
        uint32_t worst = NO_ENTRY;
        double most = tolerance;
        for (uint32_t row = 0; row < self->assignment->problem->size; row++) {
            uint32_t entry = assignment_slots(self->assignment, row)[day];
            if (entry != NO_ENTRY && self->shortfall[entry] > most)
                most = self->shortfall[worst = entry];
        }
        if (worst != NO_ENTRY) {
            require_entry(self, worst);
            self->shortfall[worst] = 0;
            added = true;
        }
    }
    return added;
}

static void require_port(struct duration_lp *self, uint32_t port)
{
    const struct problem *problem = self->assignment->problem;
    const uint32_t *slots = assignment_slots(self->assignment, port);
    double time = 0;
    for (uint32_t at = problem->first[port]; at < problem->first[port + 1]; at++)
        if (self->shortfall[problem->by_port[at]] > 0)
            time += (double)problem->entries[problem->by_port[at]].time;
    for (uint32_t day = 0; day < self->assignment->days; day++)
        if (slots[day] != NO_ENTRY && self->shortfall[slots[day]] > 0)
            lp_put(self->lp, day, 1);
    lp_put(self->lp, self->total_row, problem_packet_share(problem));
    lp_add_column(self->lp, LP_REAL, -time / self->unit, INFINITY);
}

/* Adds constraints for the ports that offload too much, the worst first and up to one for each day.
 * Returns whether it added any. */
static bool require_ports(struct duration_lp *self)
{
    const struct problem *problem = self->assignment->problem;
    AUTO_FREE double *offloads = mem_array(double, problem_ports(problem));
    double room = self->total * problem_packet_share(problem) + tolerance;
    for (uint32_t entry = 0; entry < problem->count; entry++)
        for (int side = 0; side < SIDES; side++)
            offloads[problem->entries[entry].port[side]] += MAX(0, self->shortfall[entry]);
    uint32_t added = 0;
    for (; added < self->assignment->days; added++) {
        uint32_t worst = 0;
        for (uint32_t port = 1; port < problem_ports(problem); port++)
            worst = offloads[port] > offloads[worst] ? port : worst;
        if (offloads[worst] <= room)
            break;
        require_port(self, worst);
        offloads[worst] = 0;
    }
    return added > 0;
}

static bool solve(struct duration_lp *self)
{
    for (int round = 0; round < ROUNDS_MAX; round++) {
        find_shortfalls(self);
        if (!(self->assignment->problem->packet_rate ? require_ports(self) : require_entries(self)))
            return round > 0;
        if (lp_solve(self->lp, NEVER) != LP_SOLVED)
            return false;
        for (uint32_t day = 0; day < self->assignment->days; day++)
            self->durations[day] = lp_price(self->lp, day);
        self->total = lp_price(self->lp, self->total_row);
    }
    return false;
}

/* GLPK's answer is only nearly feasible, so this lengthens an under-served entry's days. They can
 * grow enough, since they served it before. */
static void fix_rounding(struct assignment *assignment, uint32_t entry)
{
    const uint32_t *slots =
        assignment_slots(assignment, assignment->problem->entries[entry].port[ROW]);
    for (uint32_t day = 0; day < assignment->days && assignment->surplus[entry] < 0; day++)
        if (slots[day] == entry)
            assignment_set_duration(assignment, day,
                                    MIN(assignment->durations[day] - assignment->surplus[entry],
                                        assignment->problem->longest_day));
}

static void adopt(const struct duration_lp *self)
{
    struct assignment *assignment = self->assignment;
    for (uint32_t day = 0; day < assignment->days; day++) {
        double duration = round(MAX(0, self->durations[day]) * self->unit);
        assignment_set_duration(assignment, day,
                                (int64_t)MIN(duration, (double)assignment->problem->longest_day));
    }
    assignment_fit_offloads(assignment);
    for (uint32_t entry = 0; entry < assignment->problem->count; entry++)
        fix_rounding(assignment, entry);
    assignment_trim(assignment, 0);
}

void duration_lp_fit(struct assignment *assignment)
{
    if (assignment->days < 2 || assignment->days > DAYS_MAX)
        return;
    struct duration_lp self = {.assignment = assignment,
                               .lp = lp_create(),
                               .unit = (double)assignment_total(assignment) *
                                       assignment->problem->switches / assignment->days,
                               .durations = mem_array(double, assignment->days),
                               .shortfall = mem_array(double, assignment->problem->count)};
    add_variables(&self);
    if (solve(&self))
        adopt(&self);
    lp_destroy(self.lp);
    free(self.durations);
    free(self.shortfall);
}
