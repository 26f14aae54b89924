/* How many slots to keep awake, from a load that is smoothed over epochs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The looks for which a need is remembered, so that a short lull puts no node to sleep. */
enum { FORECAST_MEMORY = 10 };

struct forecast {
    double demand;                   /* slots, at present */
    double area;                     /* its integral over this epoch, in nanoseconds */
    double load;                     /* smoothed, or below 0 before the first look */
    uint64_t needs[FORECAST_MEMORY]; /* the latest first */
};

/* Ends an epoch. Returns the slots that run the load at `target`, and hold the present demand. */
uint64_t forecast_look(struct forecast *forecast, int64_t epoch, double target);

/* Whether `slots` are short enough to wake nodes: of the demand, or of running the load halfway
 * between `target` and full. Between that and the target, noise moves nothing. */
bool forecast_outgrows(const struct forecast *forecast, uint64_t slots, double target);

/* Raises the latest need. */
void forecast_insist(struct forecast *forecast, uint64_t slots);

/* The highest need that is remembered. */
uint64_t forecast_highest(const struct forecast *forecast);

/* Whether further looks would find the same, until the demand changes. */
bool forecast_is_steady(const struct forecast *forecast, double target);
