#include "ocs/schedule.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

void schedule_switch_free(struct schedule_switch *one)
{
    for (size_t day = 0; day < one->day_count; day++)
        free(one->days[day].from);
    free(one->days);
}

void schedule_destroy(struct schedule *schedule)
{
    if (!schedule)
        return;
    for (uint32_t k = 0; k < OPTICS_SWITCHES_MAX; k++)
        schedule_switch_free(&schedule->switches[k]);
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

size_t schedule_most_days(const struct schedule *schedule)
{
    size_t most = 0;
    for (uint32_t k = 0; k < optics_switches(&schedule->optics); k++)
        most = MAX(most, schedule->switches[k].day_count);
    return most;
}

struct schedule_day_name schedule_day_name(bool has_switch, uint32_t k, size_t day)
{
    struct schedule_day_name name;
    if (has_switch)
        snprintf(name.text, sizeof name.text, "switch %u, day %zu", k, day);
    else
        snprintf(name.text, sizeof name.text, "day %zu", day);
    return name;
}
