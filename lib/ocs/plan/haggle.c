#include "ocs/plan/haggle.h"

#include <sys/param.h>

#include "base/fifo.h"
#include "base/mem.h"
#include "ocs/plan/cover.h"

/* In units of the price of turning an entry out. A free seat costs a little, as others may want it,
 * and chance breaks ties. All were tuned on the benchmark demands, and none is critical. */
static const double seat_cost = 0.1;
static const double mean_day_cost = 0.6;
static const double chance_cost = 0.2;
static const double mean_day_spill_cost = 1;
static const float dearness_step = 0.2F;

/* What is left of an entry's dearness at the next mending. */
static const float memory = 0.9F;

/* How often an entry that moves makes another give up its room on the packet switch. */
static const double recall_chance = 0.1;

/* A queue that has grown by a third and by this many entries will hardly shrink again. */
enum { CROWD = 10 };

struct haggle {
    struct random *random;
    struct fifo waiting;
    bool *is_waiting; /* by entry, as is the next */
    float *dearness;
    struct cover_offer *offers;
    uint32_t *taken;

    struct roster *roster;
    const struct haggle_terms *terms;
    int64_t reserve;   /* of time, by which days may still grow */
    int64_t spill_max; /* of a line */
    double mean_day;
    uint64_t work;
};

struct haggle *haggle_create(const struct roster *roster, struct random *random)
{
    struct haggle *self = mem_new(struct haggle);
    self->random = random;
    self->is_waiting = mem_array(bool, roster->problem->count);
    self->dearness = mem_array(float, roster->problem->count);
    self->offers = mem_array(struct cover_offer, roster->days_max);
    self->taken = mem_array(uint32_t, roster->days_max);
    return self;
}

void haggle_destroy(struct haggle *self)
{
    if (!self)
        return;
    fifo_free(&self->waiting);
    free(self->is_waiting);
    free(self->dearness);
    free(self->offers);
    free(self->taken);
    free(self);
}

static void send_to_wait(struct haggle *self, uint32_t entry)
{
    if (self->is_waiting[entry])
        return;
    self->is_waiting[entry] = true;
    roster_set_spill(self->roster, entry, 0);
    fifo_push(&self->waiting, uint32_t, entry);
}

static uint32_t take_waiting(struct haggle *self)
{
    uint32_t entry = fifo_pop(&self->waiting, uint32_t);
    self->is_waiting[entry] = false;
    return entry;
}

/* Frees room on the packet switch, if the line has taken any. Large spills are the likeliest. */
static void recall_spill(struct haggle *self, uint32_t line)
{
    const struct roster *roster = self->roster;
    const struct problem *problem = roster->problem;
    int64_t mark = (int64_t)(random_unit(self->random) * (double)roster->line_spill[line]);
    for (uint32_t at = problem->first[line]; at < problem->first[line + 1]; at++) {
        uint32_t entry = problem->by_line[at];
        mark -= roster->spill[entry];
        if (roster->spill[entry] && mark <= 0) {
            send_to_wait(self, entry);
            return;
        }
    }
}

static inline double cost_of_seat(const struct haggle *self, uint32_t holder, int64_t duration)
{
    if (holder == NO_ENTRY || self->is_waiting[holder] || self->roster->surplus[holder] >= duration)
        return 0;
    return 1 + self->dearness[holder];
}

/* Frees the entry's own seats, too. */
static uint32_t gather_offers(struct haggle *self, uint32_t entry)
{
    struct roster *roster = self->roster;
    const uint16_t *line = roster->problem->entries[entry].line;
    const uint32_t *row = roster_seats(roster, line[ROW]);
    const uint32_t *column = roster_seats(roster, line[COLUMN]);
    uint32_t count = 0;
    struct random random = {random_next(self->random)};
    double time_cost = mean_day_cost / self->mean_day;
    for (uint32_t day = 0; day < roster->days; day++) {
        int64_t duration = roster->durations[day];
        if (row[day] == entry)
            roster_seat(roster, entry, day, NO_ENTRY);
        double cost = cost_of_seat(self, row[day], duration) +
                      cost_of_seat(self, column[day], duration) + seat_cost +
                      time_cost * (double)duration + chance_cost * random_unit(&random);
        self->offers[count] = (struct cover_offer){duration, cost * self->terms->price, day};
        count += duration > 0;
    }
    return count;
}

static void take_seats(struct haggle *self, uint32_t entry, uint32_t day)
{
    struct roster *roster = self->roster;
    for (int side = 0; side < SIDES; side++) {
        uint32_t holder = roster_seats(roster, roster->problem->entries[entry].line[side])[day];
        if (holder == NO_ENTRY)
            continue;
        roster_seat(roster, holder, day, NO_ENTRY);
        if (roster->surplus[holder] < 0)
            send_to_wait(self, holder);
    }
    roster_seat(roster, entry, day, entry);
}

static int64_t room_to_spill(struct haggle *self, uint32_t entry)
{
    if (!self->spill_max)
        return 0;
    const uint16_t *line = self->roster->problem->entries[entry].line;
    const int64_t *spills = self->roster->line_spill;
    if (random_unit(self->random) < recall_chance)
        recall_spill(self, line[spills[line[ROW]] < spills[line[COLUMN]]]);
    return self->spill_max - MAX(spills[line[ROW]], spills[line[COLUMN]]);
}

/* Lengthens the entry's days, from any one on, by what it lacks. */
static bool stretch(struct haggle *self, uint32_t entry, uint32_t count)
{
    struct roster *roster = self->roster;
    uint32_t first = random_below(self->random, count);
    for (uint32_t i = 0; i < count && roster->surplus[entry] < 0; i++) {
        uint32_t day = self->taken[(first + i) % count];
        int64_t more =
            MIN(-roster->surplus[entry], roster->problem->longest_day - roster->durations[day]);
        roster_set_duration(roster, day, roster->durations[day] + more);
        self->reserve -= more;
    }
    return roster->surplus[entry] >= 0;
}

static bool move(struct haggle *self, uint32_t entry)
{
    struct roster *roster = self->roster;
    struct cover_need need = {roster->problem->entries[entry].time, room_to_spill(self, entry),
                              mean_day_spill_cost * self->terms->price / self->mean_day,
                              self->reserve};
    int count = cover_choose(self->offers, gather_offers(self, entry), &need, self->taken);
    if (count < 0)
        return false;
    self->work += (uint64_t)roster->days * (1 + (uint64_t)count / 2);
    self->dearness[entry] += dearness_step;
    for (int i = 0; i < count; i++)
        take_seats(self, entry, self->taken[i]);
    if (roster->surplus[entry] < 0)
        roster_set_spill(roster, entry, MIN(-roster->surplus[entry], need.spill_max));
    if (roster->surplus[entry] < 0 && !stretch(self, entry, (uint32_t)count))
        send_to_wait(self, entry);
    return true;
}

static void begin(struct haggle *self, struct roster *roster, const struct haggle_terms *terms)
{
    const struct problem *problem = roster->problem;
    self->roster = roster;
    self->terms = terms;
    self->work = 0;
    self->reserve = terms->total_max - roster_circuit_time(roster);
    self->spill_max = (int64_t)MIN((double)terms->total_max * problem_packet_share(problem),
                                   (double)OPTICS_TIME_MAX);
    self->mean_day = (double)terms->total_max / roster->days;
    for (uint32_t entry = 0; entry < problem->count; entry++) {
        self->dearness[entry] = self->dearness[entry] > 0.01F ? self->dearness[entry] * memory : 0;
        if (roster->surplus[entry] < 0)
            send_to_wait(self, entry);
    }
    for (uint32_t line = 0; problem->packet_rate && line < problem_lines(problem); line++)
        while (roster->line_spill[line] > self->spill_max)
            recall_spill(self, line);
}

bool haggle_mend(struct haggle *self, struct roster *roster, const struct haggle_terms *terms,
                 uint64_t *work)
{
    begin(self, roster, terms);
    bool is_possible = self->reserve >= 0;
    size_t crowd = self->waiting.count * 4 / 3 + CROWD;
    while (is_possible && self->waiting.count)
        is_possible = self->work < terms->work_max && self->waiting.count < crowd &&
                      move(self, take_waiting(self));
    while (self->waiting.count)
        take_waiting(self);
    *work += self->work;
    return is_possible;
}
