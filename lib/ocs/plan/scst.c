/* Static circuits, static sequence: every shift of the ports in turn, whatever the demand. */
#include "base/mem.h"
#include "ocs/plan/planners.h"

/* An entry has one day in each round, and the packet switch all the time. */
static bool takes_too_many_days(const struct problem *problem, int64_t duration)
{
    double days = (double)draft_days_max(problem);
    double most = (days / (problem->ports - 1) + 1) * (double)duration +
                  days * (double)(duration + problem->optics.night) * problem_packet_share(problem);
    for (uint32_t i = 0; i < problem->count; i++)
        if ((double)problem->entries[i].time > most)
            return true;
    return false;
}

void plan_scst(struct draft *draft)
{
    const struct problem *problem = draft->problem;
    uint32_t ports = problem->ports;
    int64_t duration = optics_day(&problem->optics);
    if (takes_too_many_days(problem, duration)) {
        draft->state = DRAFT_TOO_MANY_DAYS;
        return;
    }
    struct day *by_shift = mem_array(struct day, ports);
    for (uint32_t i = 0; i < problem->count; i++) {
        const uint16_t *line = problem->entries[i].line;
        struct day *day =
            &by_shift[(ports + problem->port_of[line[COLUMN]] - problem->port_of[line[ROW]]) %
                      ports];
        *mem_append(day->entries, day->count) = i;
    }
    while (draft->state == DRAFT_OPEN) {
        struct day *day = &by_shift[optics_shift_of((int64_t)draft->day_count, ports)];
        day->duration = duration;
        draft_add_whole(draft, day);
    }
    for (uint32_t shift = 0; shift < ports; shift++)
        free(by_shift[shift].entries);
    free(by_shift);
}
