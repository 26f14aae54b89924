#include "ocs/schedule.h"

#include <stdlib.h>

void schedule_destroy(struct schedule *schedule)
{
    if (!schedule)
        return;
    for (size_t day = 0; day < schedule->day_count; day++)
        free(schedule->days[day].from);
    free(schedule->days);
    free(schedule);
}
