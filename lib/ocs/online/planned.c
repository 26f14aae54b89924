/* The arbiter that runs an offline planner in batches. It plans for what is queued, runs that
 * schedule to its end, and then plans for what has arrived meanwhile. */

#include "base/mem.h"
#include "ocs/online/arbiter.h"

#define ABSENT UINT32_MAX

struct planned {
    struct arbiter arbiter;
    struct schedule *schedule; /* or NULL */
    size_t day;
    bool is_day;
    int64_t until;

    /* The planner sees only the ports that have traffic, numbered from 0. */
    uint32_t *port_of;   /* by that number */
    uint32_t *number_of; /* by port, or ABSENT */
};

static void start(struct arbiter *arbiter)
{
    struct planned *self = (struct planned *)arbiter;
    self->port_of = mem_array(uint32_t, arbiter->ports);
    self->number_of = mem_array(uint32_t, arbiter->ports);
}

static void free_planned(struct arbiter *arbiter)
{
    struct planned *self = (struct planned *)arbiter;
    schedule_destroy(self->schedule);
    free(self->port_of);
    free(self->number_of);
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

/* The demand and the schedule each take a control delay to travel. Planning takes no time. */
static bool plan(struct planned *self, int64_t now)
{
    const struct arbiter *arbiter = &self->arbiter;
    const struct online_settings *settings = arbiter->settings;
    struct demand *demand = demand_create(number_ports(self));
    FOR_EACH_ROW (dst, &arbiter->backlogs)
        FOR_EACH_COLUMN (src, &arbiter->backlogs, dst)
            *demand_at(demand, self->number_of[src], self->number_of[dst]) =
                fluid_backlog(arbiter->circuits, src, dst);
    const struct optics circuits = {.rate = settings->optics.rate,
                                    .night = settings->optics.night,
                                    .day = settings->optics.day};
    self->schedule =
        algo_plan(settings->planner, demand, &circuits, settings->progress, arbiter->error);
    demand_destroy(demand);
    self->day = 0;
    self->until = now + 2 * settings->control_delay + circuits.night;
    return self->schedule != NULL;
}

static void begin_day(struct planned *self, int64_t now)
{
    const struct schedule_day *day = &self->schedule->switches[0].days[self->day];
    for (uint32_t dst = 0; dst < self->schedule->ports; dst++)
        if (day->from[dst] >= 0)
            fluid_open(self->arbiter.circuits, self->port_of[day->from[dst]], self->port_of[dst],
                       now);
    self->is_day = true;
    self->until = now + day->duration;
}

static void end_day(struct planned *self, int64_t now)
{
    fluid_close_all(self->arbiter.circuits, now);
    self->is_day = false;
    self->until = now + self->schedule->optics.night;
    if (++self->day == self->schedule->switches[0].day_count || !self->arbiter.backlogs.total) {
        schedule_destroy(self->schedule);
        self->schedule = NULL;
    }
}

static int64_t advance(struct arbiter *arbiter, int64_t now)
{
    struct planned *self = (struct planned *)arbiter;
    if (self->is_day && (now >= self->until || !arbiter->backlogs.total))
        end_day(self, now);
    if (!arbiter->backlogs.total)
        return NEVER;
    if (!self->schedule && !plan(self, now))
        return ARBITER_FAILED;
    if (!self->is_day && now >= self->until)
        begin_day(self, now);
    return self->until;
}

static bool is_connected(const struct arbiter *arbiter, uint32_t src, uint32_t dst)
{
    const struct planned *self = (const struct planned *)arbiter;
    return self->is_day && self->number_of[src] != ABSENT && self->number_of[dst] != ABSENT &&
           self->schedule->switches[0].days[self->day].from[self->number_of[dst]] ==
               (int16_t)self->number_of[src];
}

const struct arbiter_kind arbiter_planned = {sizeof(struct planned), start,   free_planned,
                                             .notify = NULL,         advance, is_connected};
