#include "sim/placement/forecast.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* A difference below this many slots counts as none, or the smoothing would never converge. */
static const double negligible = 0.01;

static uint64_t need_of(const struct forecast *forecast, double target)
{
    double slots = fmax(forecast->load / target, forecast->demand);
    return (uint64_t)fmin(fmax(ceil(slots - negligible), 1), 1e18);
}

uint64_t forecast_end_epoch(struct forecast *forecast, int64_t epoch, double target)
{
    double mean = forecast->area / (double)epoch;
    bool jumps = forecast->load < 0 || fabs(mean - forecast->load) < negligible;
    forecast->load = jumps ? mean : (forecast->load + mean) / 2;
    forecast->area = 0;
    memmove(forecast->needs + 1, forecast->needs, sizeof forecast->needs - sizeof *forecast->needs);
    return forecast->needs[0] = need_of(forecast, target);
}

bool forecast_exceeds(const struct forecast *forecast, uint64_t slots, double target)
{
    return need_of(forecast, (1 + target) / 2) > slots;
}

void forecast_raise_need(struct forecast *forecast, uint64_t slots)
{
    forecast->needs[0] = MAX(forecast->needs[0], slots);
}

uint64_t forecast_highest(const struct forecast *forecast)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < FORECAST_HISTORY; i++)
        highest = MAX(highest, forecast->needs[i]);
    return highest;
}

bool forecast_is_steady(const struct forecast *forecast, double target)
{
    return fabs(forecast->load - forecast->demand) < negligible / 100 &&
           forecast_highest(forecast) == need_of(forecast, target);
}
