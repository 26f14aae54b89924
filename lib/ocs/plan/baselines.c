#include "ocs/plan/baselines.h"

#include <sys/param.h>

#include "base/mem.h"
#include "graph/birkhoff.h"

/* Returns how far each port's load is below the largest. The caller frees the array. */
static int64_t *find_gaps(const struct partial_schedule *partial)
{
    uint32_t ports = problem_ports(partial->problem);
    int64_t *gaps = mem_array(int64_t, ports), largest = 0;
    for (uint32_t port = 0; port < ports; port++)
        largest = MAX(largest, partial->backlogs[port].time);
    for (uint32_t port = 0; port < ports; port++)
        gaps[port] = largest - partial->backlogs[port].time;
    return gaps;
}

static struct birkhoff_arc pad(int64_t *gaps, uint32_t size, uint32_t row, uint32_t column)
{
    int64_t padding = MIN(gaps[row], gaps[column]);
    gaps[row] -= padding;
    gaps[column] -= padding;
    return (struct birkhoff_arc){padding, (uint16_t)row, (uint16_t)(column - size), NO_ENTRY};
}

/* Pads the matrix by Solstice's QuickStuff. Existing entries grow first, since each new entry may
 * cost a night. */
static struct birkhoff *stuff(const struct partial_schedule *partial, enum birkhoff_rule rule)
{
    const struct problem *problem = partial->problem;
    uint32_t size = problem->size, count = 0;
    AUTO_FREE struct birkhoff_arc *arcs =
        mem_array(struct birkhoff_arc, problem->count + problem_ports(problem));
    AUTO_FREE int64_t *gaps = find_gaps(partial);
    for (; count < problem->count; count++) {
        const struct problem_entry *entry = &problem->entries[count];
        arcs[count] = pad(gaps, size, entry->port[ROW], entry->port[COLUMN]);
        arcs[count].weight += entry->time;
        arcs[count].name = count;
    }
    for (uint32_t row = 0, column = size; row < size; row++) {
        while (gaps[row]) {
            if (gaps[column])
                arcs[count++] = pad(gaps, size, row, column);
            else
                column++;
        }
    }
    return birkhoff_create(size, arcs, count, rule);
}

static void decompose(struct partial_schedule *partial, enum birkhoff_rule rule)
{
    struct birkhoff *birkhoff = stuff(partial, rule);
    uint32_t size = partial->problem->size;
    struct partial_day day = {.count = size, .entries = mem_array(uint32_t, size)};
    while (partial->state == PARTIAL_OPEN && (day.duration = birkhoff_next(birkhoff, day.entries)))
        partial_schedule_add(partial, &day);
    free(day.entries);
    birkhoff_destroy(birkhoff);
}

void bvn_plan(struct partial_schedule *partial)
{
    decompose(partial, BIRKHOFF_WIDEST);
}

void solstice_plan(struct partial_schedule *partial)
{
    decompose(partial, BIRKHOFF_HALVING);
}

/* Tells early that some entry cannot finish within the limit on days, although it has one day in
 * each round and the packet switch all the time. */
static bool takes_too_many_days(const struct problem *problem, int64_t duration)
{
    double days = (double)partial_schedule_days_max(problem);
    double most = (days / (problem->switch_ports - 1) + 1) * (double)duration +
                  days * (double)(duration + problem->optics.night) * problem_packet_share(problem);
    for (uint32_t i = 0; i < problem->count; i++)
        if ((double)problem->entries[i].time > most)
            return true;
    return false;
}

void scst_plan(struct partial_schedule *partial)
{
    const struct problem *problem = partial->problem;
    uint32_t ports = problem->switch_ports;
    int64_t duration = optics_day(&problem->optics);
    if (takes_too_many_days(problem, duration)) {
        partial->state = PARTIAL_TOO_MANY_DAYS;
        return;
    }
    AUTO_FREE struct partial_day *by_shift = mem_array(struct partial_day, ports);
    for (uint32_t i = 0; i < problem->count; i++) {
        const uint16_t *port = problem->entries[i].port;
        uint32_t shift =
            (ports + problem->switch_port[port[COLUMN]] - problem->switch_port[port[ROW]]) % ports;
        *mem_append(by_shift[shift].entries, by_shift[shift].count) = i;
    }
    while (partial->state == PARTIAL_OPEN) {
        struct partial_day *day = &by_shift[optics_shift_of((int64_t)partial->day_count, ports)];
        day->duration = duration;
        partial_schedule_add_whole(partial, day);
    }
    for (uint32_t shift = 0; shift < ports; shift++)
        free(by_shift[shift].entries);
}
