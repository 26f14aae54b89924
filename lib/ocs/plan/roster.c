#include "ocs/plan/roster.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

static size_t seat_count(const struct roster *roster)
{
    return (size_t)problem_lines(roster->problem) * roster->days_max;
}

struct roster *roster_create(const struct draft *draft)
{
    const struct problem *problem = draft->problem;
    struct roster *roster = mem_new(struct roster);
    roster->problem = problem;
    roster->days = roster->days_max = (uint32_t)draft->day_count;
    roster->durations = mem_array(int64_t, roster->days_max);
    roster->seats = mem_array(uint32_t, seat_count(roster));
    roster->surplus = mem_array(int64_t, problem->count);
    roster->spill = mem_array(int64_t, problem->count);
    roster->line_spill = mem_array(int64_t, problem_lines(problem));
    for (size_t seat = 0; seat < seat_count(roster); seat++)
        roster->seats[seat] = NO_ENTRY;
    for (uint32_t entry = 0; entry < problem->count; entry++)
        roster->surplus[entry] = -problem->entries[entry].time;
    for (uint32_t index = 0; index < draft->day_count; index++) {
        const struct day *day = &draft->days[index];
        roster->durations[index] = day->duration;
        for (uint32_t i = 0; i < day->count; i++)
            roster_seat(roster, day->entries[i], index, day->entries[i]);
    }
    roster_settle_spills(roster);
    return roster;
}

void roster_destroy(struct roster *roster)
{
    if (!roster)
        return;
    free(roster->durations);
    free(roster->seats);
    free(roster->surplus);
    free(roster->spill);
    free(roster->line_spill);
    free(roster);
}

void roster_copy(struct roster *to, const struct roster *from)
{
    const struct problem *problem = from->problem;
    to->days = from->days;
    memcpy(to->durations, from->durations, from->days * sizeof *to->durations);
    memcpy(to->seats, from->seats, seat_count(from) * sizeof *to->seats);
    memcpy(to->surplus, from->surplus, problem->count * sizeof *to->surplus);
    if (problem->packet_rate) {
        memcpy(to->spill, from->spill, problem->count * sizeof *to->spill);
        memcpy(to->line_spill, from->line_spill, problem_lines(problem) * sizeof *to->line_spill);
    }
}

void roster_replay(const struct roster *roster, struct draft *draft)
{
    uint32_t size = roster->problem->size;
    struct day day = {0, size, mem_array(uint32_t, size)};
    for (uint32_t index = 0; index < roster->days; index++) {
        day.duration = roster->durations[index];
        for (uint32_t row = 0; row < size; row++)
            day.entries[row] = roster_seats(roster, row)[index];
        draft_add(draft, &day);
    }
    draft_close(draft);
    free(day.entries);
}

void roster_set_spill(struct roster *roster, uint32_t entry, int64_t spill)
{
    int64_t change = spill - roster->spill[entry];
    roster->spill[entry] = spill;
    roster->surplus[entry] += change;
    for (int side = 0; side < SIDES; side++)
        roster->line_spill[roster->problem->entries[entry].line[side]] += change;
}

void roster_set_duration(struct roster *roster, uint32_t day, int64_t duration)
{
    int64_t change = duration - roster->durations[day];
    roster->durations[day] = duration;
    for (uint32_t row = 0; change && row < roster->problem->size; row++) {
        uint32_t entry = roster_seats(roster, row)[day];
        if (entry != NO_ENTRY)
            roster->surplus[entry] += change;
    }
}

void roster_settle_spills(struct roster *roster)
{
    for (uint32_t entry = 0; roster->problem->packet_rate && entry < roster->problem->count;
         entry++)
        roster_set_spill(roster, entry, MAX(0, roster->spill[entry] - roster->surplus[entry]));
}

static void drop_day(struct roster *roster, uint32_t day)
{
    uint32_t last = --roster->days;
    roster->durations[day] = roster->durations[last];
    for (uint32_t line = 0; line < problem_lines(roster->problem); line++)
        roster_seats(roster, line)[day] = roster_seats(roster, line)[last];
}

void roster_trim(struct roster *roster, uint32_t first)
{
    for (uint32_t i = 0; i < roster->days; i++) {
        uint32_t day = (first + i) % roster->days;
        int64_t spare = roster->durations[day];
        for (uint32_t row = 0; spare && row < roster->problem->size; row++) {
            uint32_t entry = roster_seats(roster, row)[day];
            if (entry != NO_ENTRY)
                spare = MIN(spare, roster->surplus[entry]);
        }
        roster_set_duration(roster, day, roster->durations[day] - spare);
    }
    for (uint32_t day = roster->days; day--;)
        if (!roster->durations[day])
            drop_day(roster, day);
}

int64_t roster_circuit_time(const struct roster *roster)
{
    int64_t time = 0;
    for (uint32_t day = 0; day < roster->days; day++)
        time += roster->durations[day] ? roster->durations[day] + roster->problem->optics.night : 0;
    return time;
}

int64_t roster_total(const struct roster *roster)
{
    const struct problem *problem = roster->problem;
    int64_t most = 0;
    for (uint32_t line = 0; problem->packet_rate && line < problem_lines(problem); line++)
        most = MAX(most, roster->line_spill[line]);
    int64_t packets =
        most ? nanobits_time((nanobits)most * problem->rate, problem->packet_rate) : 0;
    int64_t circuits = roster_circuit_time(roster);
    return MAX(circuits, packets);
}
