/* Forecasts how many slots Muse should keep awake, by exponential smoothing of the demand. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A need is remembered for this many epochs, so that a short lull puts no node to sleep. */
enum { FORECAST_HISTORY = 10 };

struct forecast {
    double demand;                    /* slots, at present */
    double area;                      /* its integral over this epoch, in slot-nanoseconds */
    double load;                      /* smoothed demand, or below 0 in the first epoch */
    uint64_t needs[FORECAST_HISTORY]; /* the latest first */
};

/* Ends an epoch. Returns the need: enough slots to run the load at the utilization `target`, and to
 * hold the present demand. */
uint64_t forecast_end_epoch(struct forecast *forecast, int64_t epoch, double target);

/* Returns whether nodes should wake: the demand exceeds `slots`, or the load would take their
 * utilization more than halfway from `target` to full. This hysteresis filters out noise. */
bool forecast_exceeds(const struct forecast *forecast, uint64_t slots, double target);

/* Raises the latest need to at least `slots`. */
void forecast_raise_need(struct forecast *forecast, uint64_t slots);

/* Returns the highest need that is remembered. */
uint64_t forecast_highest(const struct forecast *forecast);

/* Returns whether further epochs would change nothing, as long as the demand stays the same. */
bool forecast_is_steady(const struct forecast *forecast, double target);
