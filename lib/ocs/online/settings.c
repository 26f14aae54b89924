#include "ocs/online/settings.h"

#include <math.h>

/* Beta is the paper's. A flow is small if the packet switch carries it in a night and a day. */
struct online_settings online_settings_for(const struct optics *optics, enum online_algo algo)
{
    double period = clock_seconds(optics->night + optics_day(optics));
    return (struct online_settings){.optics = *optics,
                                    .algo = algo,
                                    .beta = 0.63,
                                    .oversubscription = 1,
                                    .small = (uint64_t)round(optics->packet_rate * period / 8)};
}

const char *online_algo_name(const struct online_settings *settings)
{
    static const char *const names[] = {"packet", "scst", "scft", "fcft"};
    return settings->algo == ONLINE_PLANNED ? algo_names[settings->planner] : names[settings->algo];
}
