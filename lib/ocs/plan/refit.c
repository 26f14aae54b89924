/* The program has a variable for each day and one for the total. Of its constraints, one for each
 * entry, only a few bind. So GLPK solves the dual, which has a row for each variable; its prices
 * are the durations, and a constraint joins as a column once they violate it.
 *
 * With a packet switch a constraint is about a set of one line's entries: what their days leave of
 * them must fit into the total. The most violated set is that of the entries that fall short. */
#include "ocs/plan/refit.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "graph/lp.h"

enum { DAYS_MAX = 400, ROUNDS_MAX = 40 };

/* In units. GLPK's own is a tenth of it. */
static const double tolerance = 1e-6;

struct refit {
    struct roster *roster;
    struct lp *lp;
    uint32_t total_row;
    double unit; /* of time: the mean day */
    double *durations;
    double total;
    double *shortfall; /* by entry */
};

static void pose(struct refit *self)
{
    const struct roster *roster = self->roster;
    const struct problem *problem = roster->problem;
    for (uint32_t day = 0; day < roster->days; day++)
        lp_add_row(self->lp, -INFINITY, 0);
    self->total_row = lp_add_row(self->lp, -INFINITY, 1);
    for (uint32_t day = 0; day < roster->days; day++)
        lp_put(self->lp, day, -1);
    lp_put(self->lp, self->total_row, 1);
    lp_add_column(self->lp, LP_REAL, -(double)(roster->days * problem->optics.night) / self->unit,
                  INFINITY);
    for (uint32_t day = 0; problem->optics.day && day < roster->days; day++) {
        lp_put(self->lp, day, -1);
        lp_add_column(self->lp, LP_REAL, (double)problem->optics.day / self->unit, INFINITY);
    }
}

static void find_shortfalls(struct refit *self)
{
    const struct roster *roster = self->roster;
    for (uint32_t entry = 0; entry < roster->problem->count; entry++)
        self->shortfall[entry] = (double)roster->problem->entries[entry].time / self->unit;
    for (uint32_t row = 0; row < roster->problem->size; row++) {
        const uint32_t *seats = roster_seats(roster, row);
        for (uint32_t day = 0; day < roster->days; day++)
            if (seats[day] != NO_ENTRY)
                self->shortfall[seats[day]] -= self->durations[day];
    }
}

static void require_entry(struct refit *self, uint32_t index)
{
    const struct entry *entry = &self->roster->problem->entries[index];
    const uint32_t *seats = roster_seats(self->roster, entry->line[ROW]);
    for (uint32_t day = 0; day < self->roster->days; day++)
        if (seats[day] == index)
            lp_put(self->lp, day, 1);
    lp_add_column(self->lp, LP_REAL, -(double)entry->time / self->unit, INFINITY);
}

/* Adds the entry that falls shortest in each day. Returns whether there was any. */
static bool require_entries(struct refit *self)
{
    bool added = false;
    for (uint32_t day = 0; day < self->roster->days; day++) {
        uint32_t worst = NO_ENTRY;
        double most = tolerance;
        for (uint32_t row = 0; row < self->roster->problem->size; row++) {
            uint32_t entry = roster_seats(self->roster, row)[day];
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

static void require_line(struct refit *self, uint32_t line)
{
    const struct problem *problem = self->roster->problem;
    const uint32_t *seats = roster_seats(self->roster, line);
    double time = 0;
    for (uint32_t at = problem->first[line]; at < problem->first[line + 1]; at++)
        if (self->shortfall[problem->by_line[at]] > 0)
            time += (double)problem->entries[problem->by_line[at]].time;
    for (uint32_t day = 0; day < self->roster->days; day++)
        if (seats[day] != NO_ENTRY && self->shortfall[seats[day]] > 0)
            lp_put(self->lp, day, 1);
    lp_put(self->lp, self->total_row, problem_packet_share(problem));
    lp_add_column(self->lp, LP_REAL, -time / self->unit, INFINITY);
}

/* Adds the lines that spill most, up to one for each day. Returns whether any spills too much. */
static bool require_lines(struct refit *self)
{
    const struct problem *problem = self->roster->problem;
    double *spills = mem_array(double, problem_lines(problem));
    double room = self->total * problem_packet_share(problem) + tolerance;
    for (uint32_t entry = 0; entry < problem->count; entry++)
        for (int side = 0; side < SIDES; side++)
            spills[problem->entries[entry].line[side]] += MAX(0, self->shortfall[entry]);
    uint32_t added = 0;
    for (; added < self->roster->days; added++) {
        uint32_t worst = 0;
        for (uint32_t line = 1; line < problem_lines(problem); line++)
            worst = spills[line] > spills[worst] ? line : worst;
        if (spills[worst] <= room)
            break;
        require_line(self, worst);
        spills[worst] = 0;
    }
    free(spills);
    return added > 0;
}

static bool solve(struct refit *self)
{
    for (int round = 0; round < ROUNDS_MAX; round++) {
        find_shortfalls(self);
        if (!(self->roster->problem->packet_rate ? require_lines(self) : require_entries(self)))
            return round > 0;
        if (lp_solve(self->lp, NEVER) != LP_SOLVED)
            return false;
        for (uint32_t day = 0; day < self->roster->days; day++)
            self->durations[day] = lp_price(self->lp, day);
        self->total = lp_price(self->lp, self->total_row);
    }
    return false;
}

/* GLPK's answer is only nearly feasible. The entry's days can make up for it, as they once did. */
static void make_up(struct roster *roster, uint32_t entry)
{
    const uint32_t *seats = roster_seats(roster, roster->problem->entries[entry].line[ROW]);
    for (uint32_t day = 0; day < roster->days && roster->surplus[entry] < 0; day++)
        if (seats[day] == entry)
            roster_set_duration(
                roster, day,
                MIN(roster->durations[day] - roster->surplus[entry], roster->problem->longest_day));
}

static void adopt(const struct refit *self)
{
    struct roster *roster = self->roster;
    for (uint32_t day = 0; day < roster->days; day++) {
        double duration = round(MAX(0, self->durations[day]) * self->unit);
        roster_set_duration(roster, day,
                            (int64_t)MIN(duration, (double)roster->problem->longest_day));
    }
    roster_settle_spills(roster);
    for (uint32_t entry = 0; entry < roster->problem->count; entry++)
        make_up(roster, entry);
    roster_trim(roster, 0);
}

void refit_durations(struct roster *roster)
{
    if (roster->days < 2 || roster->days > DAYS_MAX)
        return;
    struct refit self = {.roster = roster,
                         .lp = lp_create(),
                         .unit = (double)roster_total(roster) / roster->days,
                         .durations = mem_array(double, roster->days),
                         .shortfall = mem_array(double, roster->problem->count)};
    pose(&self);
    if (solve(&self))
        adopt(&self);
    lp_destroy(self.lp);
    free(self.durations);
    free(self.shortfall);
}
