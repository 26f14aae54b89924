#include "ocs/plan/packing.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/random.h"
#include "ocs/plan/port_bound.h"
#include "ocs/plan/stagger.h"

enum { WORK_MAX = 400000000, PASSES_MAX = 40 }; /* work is counted in gaps visited */

/* These were tuned on the benchmark demands and on full matrices, and neither is critical. Both are
 * shares of the time that a port has on all switches. */
static const double promotion_max = 0.05; /* of the rank of an entry that did not fit */
static const double least_slack = 0.05;   /* that the busiest port is taken to have */

struct gap {
    int64_t start, end;
};

/* The times at which one port of one switch is free, in order. */
struct link {
    uint32_t count, capacity;
    struct gap *gaps;
};

struct ranked_entry {
    double rank; /* the highest is packed first */
    uint32_t entry;
};

struct packing {
    const struct problem *problem;
    struct random random;
    struct ranked_entry *order;
    struct link *links;   /* see link_of() */
    double *loads;        /* by port: the time of its entries and their nights */
    double *weights;      /* by port: higher if it has less time to spare */
    int64_t *packet_room; /* by port: as time on a circuit */
    int64_t step;         /* of which the ends of all gaps are multiples */
    struct parallel_plan *plan;
};

/* A place for a circuit, within one gap of each of its ports. */
struct place {
    struct gap time;
    uint32_t on_switch;
    uint32_t gap[SIDES];
    double cost;
};

static struct link *link_of(const struct packing *self, uint32_t port, uint32_t on_switch)
{
    return &self->links[port * self->problem->switches + on_switch];
}

static struct packing packing_create(const struct problem *problem)
{
    uint32_t ports = problem_ports(problem);
    struct packing self = {.problem = problem,
                           .random = {1},
                           .order = mem_array(struct ranked_entry, problem->count),
                           .links = mem_array(struct link, (size_t)ports * problem->switches),
                           .loads = mem_array(double, ports),
                           .weights = mem_array(double, ports),
                           .packet_room = mem_array(int64_t, ports)};
    for (const struct problem_entry *entry = problem->entries;
         entry < problem->entries + problem->count; entry++)
        for (int side = 0; side < SIDES; side++)
            self.loads[entry->port[side]] += (double)(entry->time + problem->optics.night);
    for (uint32_t i = 0; i < problem->count; i++) {
        const struct problem_entry *entry = &problem->entries[i];
        double load = fmax(self.loads[entry->port[ROW]], self.loads[entry->port[COLUMN]]);
        self.order[i] = (struct ranked_entry){load + (double)entry->time, i};
    }
    return self;
}

static void packing_free(struct packing *self)
{
    for (uint32_t i = 0; i < problem_ports(self->problem) * self->problem->switches; i++)
        free(self->links[i].gaps);
    free(self->order);
    free(self->links);
    free(self->loads);
    free(self->weights);
    free(self->packet_room);
}

static void insert_gap(struct link *link, uint32_t index, struct gap gap)
{
    if (link->count == link->capacity) {
        link->capacity = 2 * link->capacity + 2;
        link->gaps = mem_resize(link->gaps, link->capacity, sizeof *link->gaps);
    }
    memmove(&link->gaps[index + 1], &link->gaps[index], (link->count++ - index) * sizeof gap);
    link->gaps[index] = gap;
}

/* Takes `time` out of a gap. What remains is kept if it is longer than a night. */
static void occupy(struct link *link, uint32_t index, struct gap time, int64_t night)
{
    struct gap gap = link->gaps[index];
    memmove(&link->gaps[index], &link->gaps[index + 1], (--link->count - index) * sizeof gap);
    if (gap.end - time.end > night)
        insert_gap(link, index, (struct gap){time.end, gap.end});
    if (time.start - gap.start > night)
        insert_gap(link, index, (struct gap){gap.start, time.start});
}

/* The sum of the gaps' square roots grows when a gap is split, and falls most when one is filled.
 */
static double fragmentation(struct gap gap, struct gap time)
{
    return sqrt((double)(time.start - gap.start)) + sqrt((double)(gap.end - time.end)) -
           sqrt((double)(gap.end - gap.start));
}

/* Keeps the longer place, and of two that are as long, the one that fragments its ports less. */
static void consider(const struct packing *self, const uint16_t *port, struct place place,
                     struct place *best)
{
    int64_t gain = (place.time.end - place.time.start) - (best->time.end - best->time.start);
    if (gain < 0)
        return;
    for (int side = 0; side < SIDES; side++)
        place.cost +=
            self->weights[port[side]] *
            fragmentation(link_of(self, port[side], place.on_switch)->gaps[place.gap[side]],
                          place.time);
    if (gain || place.cost < best->cost)
        *best = place;
}

/* Returns the best place of up to `length` at either end of a time at which both ports are free. */
static struct place find_place(const struct packing *self, const uint16_t *port, int64_t length)
{
    struct place best = {0};
    for (uint32_t k = 0; k < self->problem->switches; k++) {
        const struct link *row = link_of(self, port[ROW], k),
                          *column = link_of(self, port[COLUMN], k);
        for (uint32_t i = 0, j = 0; i < row->count && j < column->count;) {
            int64_t start = MAX(row->gaps[i].start, column->gaps[j].start);
            int64_t end = MIN(row->gaps[i].end, column->gaps[j].end);
            if (end - start > self->problem->optics.night)
                consider(self, port,
                         (struct place){{start, MIN(end, start + length)}, k, {i, j}, 0}, &best);
            if (end - start > length)
                consider(self, port, (struct place){{end - length, end}, k, {i, j}, 0}, &best);
            *(row->gaps[i].end == end ? &i : &j) += 1;
        }
    }
    return best;
}

/* Gives the entry one circuit if a place is long enough, and otherwise several, the longest first.
 * The packet switch gets the rest. Returns whether that serves the entry. */
static bool pack_entry(struct packing *self, uint32_t entry)
{
    struct parallel_plan *plan = self->plan;
    const uint16_t *port = self->problem->entries[entry].port;
    int64_t night = self->problem->optics.night, rest = self->problem->entries[entry].time;
    while (rest) {
        struct place place = find_place(self, port, stagger_round_up(night + rest, self->step));
        if (place.time.start == place.time.end)
            break;
        for (int side = 0; side < SIDES; side++)
            occupy(link_of(self, port[side], place.on_switch), place.gap[side], place.time, night);
        int64_t end = MIN(place.time.end, place.time.start + night + rest);
        *mem_append(plan->circuits, plan->circuit_count) =
            (struct parallel_plan_circuit){place.time.start, end, entry, place.on_switch};
        rest -= end - place.time.start - night;
    }
    if (rest > MIN(self->packet_room[port[ROW]], self->packet_room[port[COLUMN]]))
        return false;
    for (int side = 0; side < SIDES; side++)
        self->packet_room[port[side]] -= rest;
    return true;
}

static int64_t packet_room_by(const struct problem *problem, int64_t deadline)
{
    nanobits room = (nanobits)deadline * problem->packet_rate / problem->rate;
    return (int64_t)MIN(room, OPTICS_TIME_MAX);
}

static void begin_pass(struct packing *self, int64_t deadline)
{
    const struct problem *problem = self->problem;
    uint32_t ports = problem_ports(problem);
    self->plan = parallel_plan_create(problem);
    self->step = stagger_step(problem, problem->count + (size_t)problem->size * problem->switches,
                              0, deadline);
    double heaviest = 0;
    for (uint32_t port = 0; port < ports; port++)
        heaviest = fmax(heaviest, self->loads[port]);
    for (uint32_t port = 0; port < ports; port++) {
        self->weights[port] = 1 / ((1 + least_slack) * heaviest - self->loads[port]);
        self->packet_room[port] = packet_room_by(problem, deadline);
        for (uint32_t k = 0; k < problem->switches; k++) {
            link_of(self, port, k)->count = 0;
            insert_gap(link_of(self, port, k), 0,
                       (struct gap){0, deadline - deadline % self->step});
        }
    }
}

static int highest_rank_first(const void *first, const void *second)
{
    const struct ranked_entry *a = first, *b = second;
    return a->rank != b->rank ? (a->rank < b->rank) - (a->rank > b->rank)
                              : (a->entry > b->entry) - (a->entry < b->entry);
}

/* Returns a plan that meets the deadline, or NULL. An entry that does not fit gets a higher
 * rank for the next pass. */
static struct parallel_plan *run_pass(struct packing *self, int64_t deadline)
{
    const struct problem *problem = self->problem;
    begin_pass(self, deadline);
    qsort(self->order, problem->count, sizeof *self->order, highest_rank_first);
    bool fits = true;
    double promotion = promotion_max * (double)deadline * problem->switches;
    for (struct ranked_entry *next = self->order; next < self->order + problem->count; next++) {
        if (!pack_entry(self, next->entry)) {
            next->rank += promotion * random_unit(&self->random);
            fits = false;
        }
    }
    struct parallel_plan *plan = self->plan;
    for (uint32_t port = 0; problem->packet_rate && port < problem_ports(problem); port++) {
        int64_t offload = packet_room_by(problem, deadline) - self->packet_room[port];
        int64_t end = nanobits_time((nanobits)offload * problem->rate, problem->packet_rate);
        plan->packet_end = MAX(plan->packet_end, end);
    }
    if (fits)
        return stagger_circuits(plan, self->step);
    parallel_plan_destroy(plan);
    return NULL;
}

/* A port has about one circuit for each entry and each switch, and as many gaps. Each circuit
 * visits the gaps of both its ports. */
static uint64_t affordable_passes(const struct problem *problem)
{
    uint64_t work = 0;
    for (uint32_t port = 0; port < problem_ports(problem); port++) {
        uint64_t circuits = problem->first[port + 1] - problem->first[port] + problem->switches;
        work += circuits * circuits;
    }
    return MIN(MIN(PASSES_MAX, 2 * (uint64_t)problem->count), WORK_MAX / MAX(work, 1));
}

struct parallel_plan *packing_try_bound(const struct problem *problem, int64_t bound)
{
    if (affordable_passes(problem) < 2 || bound > OPTICS_TIME_MAX)
        return NULL;
    AUTO(packing_free) struct packing self = packing_create(problem);
    return run_pass(&self, bound);
}

struct parallel_plan *packing_improve(struct parallel_plan *best, int64_t bound)
{
    uint64_t passes = affordable_passes(best->problem);
    if (best->state != PARTIAL_DONE || !passes)
        return best;
    AUTO(packing_free) struct packing self = packing_create(best->problem);
    double share = 0.5; /* of the distance to the bound that the next pass tries to gain */
    while (passes-- && !port_bound_is_near(best->total, bound)) {
        int64_t gain = (int64_t)(share * (double)(best->total - bound));
        struct parallel_plan *other = run_pass(&self, best->total - MAX(gain, 1));
        share = other ? fmin(0.9, 1.5 * share) : fmax(0.1, share * 0.8);
        best = parallel_plan_keep_better(best, other);
    }
    return best;
}
