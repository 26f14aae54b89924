/* The cpus and GPUs that a whole cluster is expected to have free, as a step function of time. */
#pragma once

#include "sim/backfill/calendar.h"

struct profile_step {
    int64_t time; /* it lasts until the next step */
    int64_t cpus;
    int64_t gpus;
};

/* Start from {0}, and free `steps`. */
struct profile {
    struct profile_step *steps;
    size_t count;
    size_t capacity;
};

/* Starts afresh from what the calendar's room has free `now`, and the changes to come. */
void profile_start(struct profile *profile, const struct calendar *calendar, int64_t now);

/* Returns whether the job has enough from the first step on, for that long. */
bool profile_fits_now(const struct profile *profile, const struct needs *needs, int64_t length);

/* Returns the first time, from `earliest` on, at which the job has enough for that long. The last
 * step must have enough. */
int64_t profile_find(const struct profile *profile, const struct needs *needs, int64_t length,
                     int64_t earliest);

void profile_take(struct profile *profile, struct room_total taken, int64_t start, int64_t end);
