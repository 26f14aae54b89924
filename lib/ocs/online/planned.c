/* The arbiter that runs an offline planner in batches. It plans for what is queued, runs that
 * schedule until all of that is served, and then plans for what has arrived meanwhile. A circuit
 * stays in place, also from one plan to the next, until another needs one of its ports. */

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "ocs/online/arbiter.h"

#define ABSENT UINT32_MAX

struct circuit_switch {
    uint32_t *sender;   /* by receiver, or ABSENT */
    uint32_t *receiver; /* by sender, or ABSENT */
    int64_t *lit_at;    /* by receiver: when its own night ends */
    int64_t dark_until; /* when the last night of the whole switch ends */

    const struct schedule_switch *plan;
    size_t next_day;
    int64_t until; /* when it takes that day's setting; NEVER after the last day */
};

/* The end of a night, for one receiver or, if `dst` is ABSENT, for a whole switch. */
struct night_end {
    int64_t time;
    uint32_t k;
    uint32_t dst;
};

struct planned {
    struct arbiter arbiter;
    struct circuit_switch *switches;
    struct fifo night_ends; /* all nights are equally long, so these are in order */
    int64_t now;

    struct schedule *schedule;  /* or NULL */
    struct bit_matrix unserved; /* the `backlogs` that it was made for, less those that emptied */

    /* The planner sees only the ports that have traffic, numbered from 0. */
    uint32_t *port_of;   /* by that number */
    uint32_t *number_of; /* by port, or ABSENT */
};

static uint32_t *create_absent(uint32_t count)
{
    return memset(mem_array(uint32_t, count), 0xff, count * sizeof(uint32_t));
}

static void start(struct arbiter *arbiter)
{
    struct planned *self = (struct planned *)arbiter;
    uint32_t ports = arbiter->ports;
    self->switches = mem_array(struct circuit_switch, arbiter->switches);
    for (uint32_t k = 0; k < arbiter->switches; k++)
        self->switches[k] = (struct circuit_switch){create_absent(ports), create_absent(ports),
                                                    .lit_at = mem_array(int64_t, ports)};
    self->unserved = bit_matrix_create(ports);
    self->port_of = mem_array(uint32_t, ports);
    self->number_of = mem_array(uint32_t, ports);
}

static void free_planned(struct arbiter *arbiter)
{
    struct planned *self = (struct planned *)arbiter;
    for (uint32_t k = 0; k < arbiter->switches; k++) {
        free(self->switches[k].sender);
        free(self->switches[k].receiver);
        free(self->switches[k].lit_at);
    }
    schedule_destroy(self->schedule);
    bit_matrix_free(&self->unserved);
    fifo_free(&self->night_ends);
    free(self->switches);
    free(self->port_of);
    free(self->number_of);
}

static void notify(struct arbiter *arbiter, uint32_t src, uint32_t dst, bool has_data, int64_t now)
{
    if (!has_data)
        bit_matrix_set(&((struct planned *)arbiter)->unserved, dst, src, false);
}

static bool is_lit(const struct circuit_switch *at, uint32_t src, uint32_t dst, int64_t now)
{
    return at->sender[dst] == src && at->lit_at[dst] <= now && at->dark_until <= now;
}

static uint32_t number_ports(struct planned *self)
{
    const struct bit_matrix *backlogs = &self->arbiter.backlogs;
    uint32_t count = 0;
    for (uint32_t port = 0; port < backlogs->size; port++)
        self->number_of[port] = ABSENT;
    FOR_EACH_ROW (dst, backlogs)
        FOR_EACH_COLUMN (src, backlogs, dst)
            self->number_of[src] = self->number_of[dst] = 0;
    for (uint32_t port = 0; port < backlogs->size; port++) {
        if (self->number_of[port] != ABSENT) {
            self->port_of[count] = port;
            self->number_of[port] = count++;
        }
    }
    return count;
}

/* Counts the circuits of a day that would not be lit on this switch at time `now`. */
static uint32_t count_unlit(const struct planned *self, const struct circuit_switch *at,
                            const struct schedule_day *day, int64_t now)
{
    uint32_t count = 0;
    for (uint32_t dst = 0; dst < self->schedule->ports; dst++)
        count += day->from[dst] >= 0 &&
                 !is_lit(at, self->port_of[day->from[dst]], self->port_of[dst], now);
    return count;
}

/* The planner takes the switches to be alike and dark. Each of its sequences of days goes to the
 * switch that has the most of its first day in place. */
static void assign_switches(struct planned *self, int64_t arrival)
{
    uint32_t switches = self->arbiter.switches;
    for (uint32_t k = 0; k < switches; k++)
        self->switches[k].until = NEVER;
    for (const struct schedule_switch *plan = self->schedule->switches;
         plan < self->schedule->switches + switches; plan++) {
        uint32_t best = 0, fewest = UINT32_MAX;
        if (!plan->day_count)
            continue;
        for (uint32_t k = 0; k < switches && fewest; k++) {
            const struct circuit_switch *at = &self->switches[k];
            uint32_t count = at->until == NEVER ? count_unlit(self, at, plan->days, NEVER) : fewest;
            best = count < fewest ? k : best;
            fewest = MIN(count, fewest);
        }
        self->switches[best].plan = plan;
        self->switches[best].next_day = 0;
        self->switches[best].until = arrival;
    }
}

/* The demand and the schedule each take a control delay to travel. Planning takes no time. */
static bool make_plan(struct planned *self, int64_t now)
{
    const struct arbiter *arbiter = &self->arbiter;
    const struct online_settings *settings = arbiter->settings;
    struct demand *demand = demand_create(number_ports(self));
    FOR_EACH_ROW (dst, &arbiter->backlogs) {
        FOR_EACH_COLUMN (src, &arbiter->backlogs, dst) {
            *demand_at(demand, self->number_of[src], self->number_of[dst]) =
                fluid_backlog(arbiter->circuits, src, dst, now);
            bit_matrix_set(&self->unserved, dst, src, true);
        }
    }
    struct optics circuits = settings->optics;
    circuits.packet_rate = 0;
    circuits.multicast = false;
    /* If circuits stay lit, a longest day means nothing. */
    circuits.day = optics_keeps_lit(&circuits) ? 0 : circuits.day;
    self->schedule =
        algo_plan(settings->planner, demand, &circuits, settings->progress, arbiter->error);
    demand_destroy(demand);
    if (self->schedule)
        assign_switches(self, now + 2 * settings->control_delay);
    return self->schedule != NULL;
}

static void disconnect(struct planned *self, uint32_t k, uint32_t dst, int64_t now)
{
    struct circuit_switch *at = &self->switches[k];
    if (dst == ABSENT || at->sender[dst] == ABSENT)
        return;
    fluid_close(self->arbiter.circuits, fluid_switch(k), at->sender[dst], dst, now);
    at->receiver[at->sender[dst]] = ABSENT;
    at->sender[dst] = ABSENT;
}

/* Sets up the circuits of a day that are not in place, and starts their nights. */
static void set_circuits(struct planned *self, uint32_t k, const struct schedule_day *day,
                         int64_t now)
{
    const struct optics *optics = &self->arbiter.settings->optics;
    struct circuit_switch *at = &self->switches[k];
    int64_t end = now + optics->night;
    bool has_changed = false;
    for (uint32_t number = 0; number < self->schedule->ports; number++) {
        uint32_t dst = self->port_of[number];
        if (day->from[number] < 0 || at->sender[dst] == self->port_of[day->from[number]])
            continue;
        uint32_t src = self->port_of[day->from[number]];
        disconnect(self, k, dst, now);
        disconnect(self, k, at->receiver[src], now);
        at->sender[dst] = src;
        at->receiver[src] = dst;
        at->lit_at[dst] = end;
        has_changed = true;
        if (optics_keeps_lit(optics))
            fifo_push(&self->night_ends, struct night_end, ((struct night_end){end, k, dst}));
    }
    if (has_changed && !optics_keeps_lit(optics)) {
        at->dark_until = end;
        fluid_close_all(self->arbiter.circuits, fluid_switch(k), now);
        fifo_push(&self->night_ends, struct night_end, ((struct night_end){end, k, ABSENT}));
    }
}

/* Takes a switch to its next day. The day is shortened by a night that it turns out not to need. */
static void step_switch(struct planned *self, uint32_t k, int64_t now)
{
    const struct optics *optics = &self->arbiter.settings->optics;
    struct circuit_switch *at = &self->switches[k];
    if (at->next_day == at->plan->day_count) {
        at->until = NEVER;
        return;
    }
    const struct schedule_day *day = &at->plan->days[at->next_day++];
    bool saves_night =
        optics_keeps_lit(optics) && day == at->plan->days && !count_unlit(self, at, day, now);
    set_circuits(self, k, day, now);
    at->until = MAX(at->dark_until, now) + day->duration -
                (saves_night ? MIN(optics->night, day->duration) : 0);
}

/* Takes all steps that are due. Returns the time of the next, or NEVER if the schedule is over. */
static int64_t run_schedule(struct planned *self, int64_t now)
{
    int64_t next = NEVER;
    for (uint32_t k = 0; k < self->arbiter.switches; k++) {
        while (self->switches[k].until <= now)
            step_switch(self, k, now);
        next = clock_min(next, self->switches[k].until);
    }
    return next;
}

static void open_if_lit(struct planned *self, uint32_t k, uint32_t dst, int64_t now)
{
    const struct circuit_switch *at = &self->switches[k];
    if (at->sender[dst] != ABSENT && is_lit(at, at->sender[dst], dst, now))
        fluid_open(self->arbiter.circuits, fluid_switch(k), at->sender[dst], dst, now);
}

/* Opens the circuits whose night is over. Returns when the next night ends, or NEVER. */
static int64_t end_nights(struct planned *self, int64_t now)
{
    struct fifo *ends = &self->night_ends;
    while (ends->count && fifo_at(ends, struct night_end, 0).time <= now) {
        struct night_end end = fifo_pop(ends, struct night_end);
        if (end.dst != ABSENT)
            open_if_lit(self, end.k, end.dst, now);
        else
            FOR_EACH_ROW (dst, &self->arbiter.backlogs)
                open_if_lit(self, end.k, dst, now);
    }
    return ends->count ? fifo_at(ends, struct night_end, 0).time : NEVER;
}

static int64_t advance(struct arbiter *arbiter, int64_t now)
{
    struct planned *self = (struct planned *)arbiter;
    self->now = now;
    int64_t next = self->schedule && self->unserved.total ? run_schedule(self, now) : NEVER;
    if (next == NEVER) {
        schedule_destroy(self->schedule);
        self->schedule = NULL;
    }
    if (!self->schedule && arbiter->backlogs.total) {
        if (!make_plan(self, now))
            return ARBITER_FAILED;
        next = run_schedule(self, now);
    }
    return clock_min(next, end_nights(self, now));
}

static fluid_switches lit_on(const struct arbiter *arbiter, uint32_t src, uint32_t dst)
{
    const struct planned *self = (const struct planned *)arbiter;
    fluid_switches lit = 0;
    for (uint32_t k = 0; k < arbiter->switches; k++)
        if (is_lit(&self->switches[k], src, dst, self->now))
            lit |= fluid_switch(k);
    return lit;
}

const struct arbiter_kind arbiter_planned = {
    sizeof(struct planned), start, free_planned, notify, advance, lit_on};
