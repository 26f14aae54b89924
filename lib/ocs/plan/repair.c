#include "ocs/plan/repair.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"

/* These are in units of the eviction cost. A free slot costs a little, since other entries may want
 * it, and noise breaks ties. All were tuned on the benchmark demands, and none is critical. */
static const double slot_cost = 0.1;
static const double mean_day_cost = 0.6;
static const double noise_cost = 0.2;
static const double mean_day_offload_cost = 1;
static const float history_step = 0.2F;

/* The share of an entry's history cost that it keeps for the next repair. */
static const float history_decay = 0.9F;

/* The chance that a move makes another entry give up its room on the packet switch. */
static const double recall_chance = 0.1;

/* The repair gives up once its queue has grown by a third and by this many entries. */
enum { QUEUE_GROWTH_MAX = 10 };

/* A day that an entry could take. Costs are in nanoseconds of the schedule's length. */
struct cover_item {
    int64_t duration;
    double cost;
    uint32_t day;
};

struct cover_need {
    int64_t time;
    int64_t offload_max; /* how much of `time` may go to the packet switch */
    double offload_cost; /* for each nanosecond that does */
    int64_t stretch_max; /* how much one day may grow; a nanosecond costs 1 */
};

struct repair repair_create(const struct assignment *assignment, struct random *random)
{
    return (struct repair){.random = random,
                           .is_waiting = mem_array(bool, assignment->problem->count),
                           .history_cost = mem_array(float, assignment->problem->count),
                           .items = mem_array(struct cover_item, assignment->days_max),
                           .taken = mem_array(uint32_t, assignment->days_max)};
}

void repair_free(struct repair *self)
{
    fifo_free(&self->waiting);
    free(self->is_waiting);
    free(self->history_cost);
    free(self->items);
    free(self->taken);
}

static void enqueue(struct repair *self, uint32_t entry)
{
    if (self->is_waiting[entry])
        return;
    self->is_waiting[entry] = true;
    assignment_set_offload(self->assignment, entry, 0);
    fifo_push(&self->waiting, uint32_t, entry);
}

static uint32_t dequeue(struct repair *self)
{
    uint32_t entry = fifo_pop(&self->waiting, uint32_t);
    self->is_waiting[entry] = false;
    return entry;
}

/* Takes back a random entry's offload at `port`, if there is any. Large ones are the likeliest. */
static void recall_offload(struct repair *self, uint32_t port)
{
    const struct assignment *assignment = self->assignment;
    const struct problem *problem = assignment->problem;
    int64_t mark = (int64_t)(random_unit(self->random) * (double)assignment->port_offload[port]);
    for (uint32_t at = problem->first[port]; at < problem->first[port + 1]; at++) {
        uint32_t entry = problem->by_port[at];
        mark -= assignment->offload[entry];
        if (assignment->offload[entry] && mark <= 0) {
            enqueue(self, entry);
            return;
        }
    }
}

static inline double cost_of_slot(const struct repair *self, uint32_t holder, int64_t duration)
{
    if (holder == NO_ENTRY || self->is_waiting[holder] ||
        self->assignment->surplus[holder] >= duration)
        return 0;
    return 1 + self->history_cost[holder];
}

/* Frees the entry's slots, and lists each day with its cost in `items`. Returns their number. */
static uint32_t list_items(struct repair *self, uint32_t entry)
{
    struct assignment *assignment = self->assignment;
    const uint16_t *port = assignment->problem->entries[entry].port;
    const uint32_t *row = assignment_slots(assignment, port[ROW]);
    const uint32_t *column = assignment_slots(assignment, port[COLUMN]);
    uint32_t count = 0;
    struct random random = {random_next(self->random)};
    double time_cost = mean_day_cost / self->mean_day;
    for (uint32_t day = 0; day < assignment->days; day++) {
        int64_t duration = assignment->durations[day];
        if (row[day] == entry)
            assignment_set_slots(assignment, entry, day, NO_ENTRY);
        double cost = cost_of_slot(self, row[day], duration) +
                      cost_of_slot(self, column[day], duration) + slot_cost +
                      time_cost * (double)duration + noise_cost * random_unit(&random);
        self->items[count] = (struct cover_item){duration, cost * self->limits->eviction_cost, day};
        count += duration > 0;
    }
    return count;
}

static void take_slots(struct repair *self, uint32_t entry, uint32_t day)
{
    struct assignment *assignment = self->assignment;
    for (int side = 0; side < SIDES; side++) {
        uint32_t holder =
            assignment_slots(assignment, assignment->problem->entries[entry].port[side])[day];
        if (holder == NO_ENTRY)
            continue;
        assignment_set_slots(assignment, holder, day, NO_ENTRY);
        if (assignment->surplus[holder] < 0)
            enqueue(self, holder);
    }
    assignment_set_slots(assignment, entry, day, entry);
}

static int64_t room_to_offload(struct repair *self, uint32_t entry)
{
    if (!self->offload_max)
        return 0;
    const uint16_t *port = self->assignment->problem->entries[entry].port;
    const int64_t *offloads = self->assignment->port_offload;
    if (random_unit(self->random) < recall_chance)
        recall_offload(self, port[offloads[port[ROW]] < offloads[port[COLUMN]]]);
    return self->offload_max - MAX(offloads[port[ROW]], offloads[port[COLUMN]]);
}

/* Lengthens the entry's days by what it lacks, starting at a random one. Returns whether they now
 * serve it. */
static bool stretch(struct repair *self, uint32_t entry, uint32_t count)
{
    struct assignment *assignment = self->assignment;
    uint32_t first = random_below(self->random, count);
    for (uint32_t i = 0; i < count && assignment->surplus[entry] < 0; i++) {
        uint32_t day = self->taken[(first + i) % count];
        int64_t more = MIN(-assignment->surplus[entry],
                           assignment->problem->longest_day - assignment->durations[day]);
        assignment_set_duration(assignment, day, assignment->durations[day] + more);
        self->reserve -= more;
    }
    return assignment->surplus[entry] >= 0;
}

static double cost_of_rest(const struct cover_need *need, int64_t rest)
{
    if (rest <= need->offload_max)
        return (double)MAX(rest, 0) * need->offload_cost;
    int64_t excess = rest - need->offload_max;
    return excess > need->stretch_max
               ? INFINITY
               : (double)need->offload_max * need->offload_cost + (double)excess;
}

/* Chooses the cheapest days that cover an entry's need, which is a minimum knapsack problem. Items
 * are taken one by one, the cheapest for its duration first. Before each step, every way to finish
 * with a single further item is tried. Puts the days into `taken`, and overwrites `items`. Returns
 * their number, or -1 if the need cannot be met. */
static int choose_cover(struct cover_item *items, uint32_t count, const struct cover_need *need,
                        uint32_t *taken)
{
    int64_t rest = need->time;
    double spent = 0, least = rest <= need->offload_max ? cost_of_rest(need, rest) : INFINITY;
    int best_count = rest <= need->offload_max ? 0 : -1;
    uint32_t best_last = 0;
    for (int depth = 0; spent < least; depth++) {
        struct cover_item *next = NULL;
        for (struct cover_item *item = items; item < items + count; item++) {
            if (spent + item->cost >= least)
                continue;
            double cost = spent + item->cost + cost_of_rest(need, rest - item->duration);
            if (cost < least) {
                least = cost;
                best_count = depth + 1;
                best_last = item->day;
            }
            if (item->duration < rest && (!next || item->cost * (double)next->duration <
                                                       next->cost * (double)item->duration))
                next = item;
        }
        if (!next)
            break;
        taken[depth] = next->day;
        spent += next->cost;
        rest -= next->duration;
        *next = items[--count];
    }
    if (best_count > 0)
        taken[best_count - 1] = best_last;
    return best_count;
}

static bool move(struct repair *self, uint32_t entry)
{
    struct assignment *assignment = self->assignment;
    struct cover_need need = {
        assignment->problem->entries[entry].time, room_to_offload(self, entry),
        mean_day_offload_cost * self->limits->eviction_cost / self->mean_day, self->reserve};
    int count = choose_cover(self->items, list_items(self, entry), &need, self->taken);
    if (count < 0)
        return false;
    self->work += (uint64_t)assignment->days * (1 + (uint64_t)count / 2);
    self->history_cost[entry] += history_step;
    for (int i = 0; i < count; i++)
        take_slots(self, entry, self->taken[i]);
    if (assignment->surplus[entry] < 0)
        assignment_set_offload(assignment, entry,
                               MIN(-assignment->surplus[entry], need.offload_max));
    if (assignment->surplus[entry] < 0 && !stretch(self, entry, (uint32_t)count))
        enqueue(self, entry);
    return true;
}

static void begin(struct repair *self, struct assignment *assignment,
                  const struct repair_limits *limits)
{
    const struct problem *problem = assignment->problem;
    self->assignment = assignment;
    self->limits = limits;
    self->work = 0;
    self->reserve = limits->total_max - assignment_circuit_time(assignment);
    self->offload_max = (int64_t)MIN((double)limits->total_max * problem_packet_share(problem),
                                     (double)OPTICS_TIME_MAX);
    self->mean_day = (double)limits->total_max / assignment->days;
    for (uint32_t entry = 0; entry < problem->count; entry++) {
        self->history_cost[entry] =
            self->history_cost[entry] > 0.01F ? self->history_cost[entry] * history_decay : 0;
        if (assignment->surplus[entry] < 0)
            enqueue(self, entry);
    }
    for (uint32_t port = 0; problem->packet_rate && port < problem_ports(problem); port++)
        while (assignment->port_offload[port] > self->offload_max)
            recall_offload(self, port);
}

bool repair_run(struct repair *self, struct assignment *assignment,
                const struct repair_limits *limits)
{
    begin(self, assignment, limits);
    bool is_possible = self->reserve >= 0;
    size_t queue_max = self->waiting.count * 4 / 3 + QUEUE_GROWTH_MAX;
    while (is_possible && self->waiting.count)
        is_possible = self->work < limits->work_max && self->waiting.count < queue_max &&
                      move(self, dequeue(self));
    while (self->waiting.count)
        dequeue(self);
    return is_possible;
}
