#include "ocs/plan/assignment.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

static size_t slot_count(const struct assignment *assignment)
{
    return (size_t)problem_ports(assignment->problem) * assignment->days_max;
}

struct assignment assignment_create(const struct problem *problem, const struct partial_day *days,
                                    size_t count)
{
    struct assignment assignment = {
        .problem = problem, .days = (uint32_t)count, .days_max = (uint32_t)count};
    assignment.durations = mem_array(int64_t, count);
    assignment.on_switch = mem_array(uint8_t, count);
    assignment.slots = mem_array(uint32_t, slot_count(&assignment));
    assignment.surplus = mem_array(int64_t, problem->count);
    assignment.offload = mem_array(int64_t, problem->count);
    assignment.port_offload = mem_array(int64_t, problem_ports(problem));
    for (size_t slot = 0; slot < slot_count(&assignment); slot++)
        assignment.slots[slot] = NO_ENTRY;
    for (uint32_t entry = 0; entry < problem->count; entry++)
        assignment.surplus[entry] = -problem->entries[entry].time;
    for (uint32_t index = 0; index < count; index++) {
        const struct partial_day *day = &days[index];
        assignment.on_switch[index] = (uint8_t)day->on_switch;
        assignment.durations[index] = day->duration;
        for (uint32_t i = 0; i < day->count; i++)
            assignment_set_slots(&assignment, day->entries[i], index, day->entries[i]);
    }
    assignment_fit_offloads(&assignment);
    return assignment;
}

void assignment_free(struct assignment *assignment)
{
    free(assignment->durations);
    free(assignment->on_switch);
    free(assignment->slots);
    free(assignment->surplus);
    free(assignment->offload);
    free(assignment->port_offload);
}

void assignment_copy(struct assignment *to, const struct assignment *from)
{
    const struct problem *problem = from->problem;
    to->days = from->days;
    memcpy(to->durations, from->durations, from->days * sizeof *to->durations);
    memcpy(to->on_switch, from->on_switch, from->days * sizeof *to->on_switch);
    memcpy(to->slots, from->slots, slot_count(from) * sizeof *to->slots);
    memcpy(to->surplus, from->surplus, problem->count * sizeof *to->surplus);
    if (problem->packet_rate) {
        memcpy(to->offload, from->offload, problem->count * sizeof *to->offload);
        memcpy(to->port_offload, from->port_offload,
               problem_ports(problem) * sizeof *to->port_offload);
    }
}

/* `entries` has room for one in each row. */
static struct partial_day day_at(const struct assignment *assignment, uint32_t index,
                                 uint32_t *entries)
{
    uint32_t size = assignment->problem->size;
    for (uint32_t row = 0; row < size; row++)
        entries[row] = assignment_slots(assignment, row)[index];
    return (struct partial_day){assignment->durations[index], size, entries,
                                assignment->on_switch[index]};
}

void assignment_to_schedule(const struct assignment *assignment, struct partial_schedule *partial)
{
    AUTO_FREE uint32_t *entries = mem_array(uint32_t, assignment->problem->size);
    for (uint32_t index = 0; index < assignment->days; index++) {
        struct partial_day day = day_at(assignment, index, entries);
        partial_schedule_add(partial, &day);
    }
    partial_schedule_close(partial);
}

/* Returns the time that the packet switch needs. */
static int64_t packet_end(const struct assignment *assignment)
{
    const struct problem *problem = assignment->problem;
    int64_t most = 0;
    for (uint32_t port = 0; problem->packet_rate && port < problem_ports(problem); port++)
        most = MAX(most, assignment->port_offload[port]);
    return most ? nanobits_time((nanobits)most * problem->rate, problem->packet_rate) : 0;
}

struct parallel_plan *assignment_to_plan(const struct assignment *assignment)
{
    struct parallel_plan *plan = parallel_plan_create(assignment->problem);
    AUTO_FREE uint32_t *entries = mem_array(uint32_t, assignment->problem->size);
    for (uint32_t index = 0; index < assignment->days; index++) {
        struct partial_day day = day_at(assignment, index, entries);
        parallel_plan_add_day(plan, &day);
    }
    plan->packet_end = packet_end(assignment);
    plan->total = assignment_total(assignment);
    return plan;
}

void assignment_set_offload(struct assignment *assignment, uint32_t entry, int64_t offload)
{
    int64_t change = offload - assignment->offload[entry];
    assignment->offload[entry] = offload;
    assignment->surplus[entry] += change;
    for (int side = 0; side < SIDES; side++)
        assignment->port_offload[assignment->problem->entries[entry].port[side]] += change;
}

void assignment_set_duration(struct assignment *assignment, uint32_t day, int64_t duration)
{
    int64_t change = duration - assignment->durations[day];
    assignment->durations[day] = duration;
    for (uint32_t row = 0; change && row < assignment->problem->size; row++) {
        uint32_t entry = assignment_slots(assignment, row)[day];
        if (entry != NO_ENTRY)
            assignment->surplus[entry] += change;
    }
}

static void fill_slot(struct assignment *assignment, uint32_t row, uint32_t day)
{
    const struct problem *problem = assignment->problem;
    uint32_t largest = NO_ENTRY;
    for (uint32_t at = problem->first[row]; at < problem->first[row + 1]; at++) {
        const struct problem_entry *entry = &problem->entries[problem->by_port[at]];
        if (assignment_slots(assignment, entry->port[COLUMN])[day] == NO_ENTRY &&
            (largest == NO_ENTRY || entry->time > problem->entries[largest].time))
            largest = problem->by_port[at];
    }
    if (largest != NO_ENTRY)
        assignment_set_slots(assignment, largest, day, largest);
}

void assignment_fill_slots(struct assignment *assignment)
{
    for (uint32_t row = 0; row < assignment->problem->size; row++)
        for (uint32_t day = 0; day < assignment->days; day++)
            if (assignment_slots(assignment, row)[day] == NO_ENTRY)
                fill_slot(assignment, row, day);
}

void assignment_fit_offloads(struct assignment *assignment)
{
    for (uint32_t entry = 0; assignment->problem->packet_rate && entry < assignment->problem->count;
         entry++)
        assignment_set_offload(assignment, entry,
                               MAX(0, assignment->offload[entry] - assignment->surplus[entry]));
}

static void drop_day(struct assignment *assignment, uint32_t day)
{
    uint32_t last = --assignment->days;
    assignment->durations[day] = assignment->durations[last];
    assignment->on_switch[day] = assignment->on_switch[last];
    for (uint32_t port = 0; port < problem_ports(assignment->problem); port++)
        assignment_slots(assignment, port)[day] = assignment_slots(assignment, port)[last];
}

void assignment_trim(struct assignment *assignment, uint32_t first)
{
    for (uint32_t i = 0; i < assignment->days; i++) {
        uint32_t day = (first + i) % assignment->days;
        int64_t spare = assignment->durations[day];
        for (uint32_t row = 0; spare && row < assignment->problem->size; row++) {
            uint32_t entry = assignment_slots(assignment, row)[day];
            if (entry != NO_ENTRY)
                spare = MIN(spare, assignment->surplus[entry]);
        }
        assignment_set_duration(assignment, day, assignment->durations[day] - spare);
    }
    for (uint32_t day = assignment->days; day--;)
        if (!assignment->durations[day])
            drop_day(assignment, day);
}

int64_t assignment_circuit_time(const struct assignment *assignment)
{
    int64_t ends[OPTICS_SWITCHES_MAX], longest = 0;
    memset(ends, 0, assignment->problem->switches * sizeof *ends);
    for (uint32_t day = 0; day < assignment->days; day++) {
        int64_t *end = &ends[assignment->on_switch[day]];
        *end += assignment->durations[day]
                    ? assignment->durations[day] + assignment->problem->optics.night
                    : 0;
        longest = MAX(longest, *end);
    }
    return longest;
}

int64_t assignment_total(const struct assignment *assignment)
{
    int64_t circuits = assignment_circuit_time(assignment), packets = packet_end(assignment);
    return MAX(circuits, packets);
}
