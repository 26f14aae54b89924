#include "ocs/plan/assignment.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

static size_t slot_count(const struct assignment *assignment)
{
    return (size_t)problem_ports(assignment->problem) * assignment->days_max;
}

struct assignment assignment_create(const struct partial_schedule *partial)
{
    const struct problem *problem = partial->problem;
    uint32_t days = (uint32_t)partial->day_count;
    struct assignment assignment = {.problem = problem, .days = days, .days_max = days};
    assignment.durations = mem_array(int64_t, days);
    assignment.slots = mem_array(uint32_t, slot_count(&assignment));
    assignment.surplus = mem_array(int64_t, problem->count);
    assignment.offload = mem_array(int64_t, problem->count);
    assignment.port_offload = mem_array(int64_t, problem_ports(problem));
    for (size_t slot = 0; slot < slot_count(&assignment); slot++)
        assignment.slots[slot] = NO_ENTRY;
    for (uint32_t entry = 0; entry < problem->count; entry++)
        assignment.surplus[entry] = -problem->entries[entry].time;
    for (uint32_t index = 0; index < days; index++) {
        const struct partial_day *day = &partial->days[index];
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
    memcpy(to->slots, from->slots, slot_count(from) * sizeof *to->slots);
    memcpy(to->surplus, from->surplus, problem->count * sizeof *to->surplus);
    if (problem->packet_rate) {
        memcpy(to->offload, from->offload, problem->count * sizeof *to->offload);
        memcpy(to->port_offload, from->port_offload,
               problem_ports(problem) * sizeof *to->port_offload);
    }
}

void assignment_to_schedule(const struct assignment *assignment, struct partial_schedule *partial)
{
    uint32_t size = assignment->problem->size;
    struct partial_day day = {0, size, mem_array(uint32_t, size)};
    for (uint32_t index = 0; index < assignment->days; index++) {
        day.duration = assignment->durations[index];
        for (uint32_t row = 0; row < size; row++)
            day.entries[row] = assignment_slots(assignment, row)[index];
        partial_schedule_add(partial, &day);
    }
    partial_schedule_close(partial);
    free(day.entries);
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
    int64_t time = 0;
    for (uint32_t day = 0; day < assignment->days; day++)
        if (assignment->durations[day])
            time += assignment->durations[day] + assignment->problem->optics.night;
    return time;
}

int64_t assignment_total(const struct assignment *assignment)
{
    const struct problem *problem = assignment->problem;
    int64_t most = 0;
    for (uint32_t port = 0; problem->packet_rate && port < problem_ports(problem); port++)
        most = MAX(most, assignment->port_offload[port]);
    int64_t packets =
        most ? nanobits_time((nanobits)most * problem->rate, problem->packet_rate) : 0;
    int64_t circuits = assignment_circuit_time(assignment);
    return MAX(circuits, packets);
}
