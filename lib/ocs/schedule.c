#include "ocs/schedule.h"

#include <stdlib.h>

void schedule_destroy(struct schedule *schedule)
{
    if (!schedule)
        return;
    for (size_t day = 0; day < schedule->day_count; day++)
        free(schedule->days[day].from);
    for (uint32_t port = 0; schedule->labels && port < schedule->ports; port++)
        free(schedule->labels[port]);
    free(schedule->labels);
    free(schedule->algo);
    free(schedule->days);
    free(schedule);
}
