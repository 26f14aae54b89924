#include "ocs/schedule.h"

#include <stdlib.h>

void schedule_destroy(struct schedule *schedule)
{
    if (!schedule)
        return;
    for (uint32_t k = 0; k < OPTICS_SWITCHES_MAX; k++) {
        for (size_t day = 0; day < schedule->switches[k].day_count; day++)
            free(schedule->switches[k].days[day].from);
        free(schedule->switches[k].days);
    }
    for (uint32_t port = 0; schedule->labels && port < schedule->ports; port++)
        free(schedule->labels[port]);
    free(schedule->labels);
    free(schedule->algo);
    free(schedule);
}

size_t schedule_day_count(const struct schedule *schedule)
{
    size_t count = 0;
    for (uint32_t k = 0; k < optics_switches(&schedule->optics); k++)
        count += schedule->switches[k].day_count;
    return count;
}
