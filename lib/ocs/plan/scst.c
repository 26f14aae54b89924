#include "ocs/plan/scst.h"

#include "base/mem.h"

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
