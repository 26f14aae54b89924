/* What the tasks of one node may use together, and whether it can take another. */
#pragma once

#include "sim/placement/overbook/usage.h"

/* Chances are worked out on a grid of so many steps to a node. The number has many divisors, so
 * that round amounts need no rounding. */
enum { BOOKING_STEPS = 1920 };

struct booking_sum {
    double capacity;
    double least;
    double mean;
    double most;

    /* The chance of using over `least` and k steps, for each k below `length`; from there on it is
     * 0, or off the node. It is worked out when it is needed, and covers the first `folded` tasks.
     */
    double *tail;
    uint32_t length;
    size_t folded;
};

struct booking {
    struct booking_sum sums[RESOURCE_COUNT];
    const struct usage_profile **profiles;
    size_t count;
};

struct booking booking_empty(const struct cluster_node *node);
void booking_free(struct booking *booking);

/* The profile stays the caller's, and must last until it is removed. */
void booking_add(struct booking *booking, const struct usage_profile *profile);
void booking_remove(struct booking *booking, const struct usage_profile *profile);

/* The chance that some resource is oversubscribed, with `extra` as well unless that is NULL. It is
 * never below the true one, and is 0 if the worst cases fit. */
double booking_chance(struct booking *booking, const struct usage_profile *extra);

/* Whether the node is as large as `extra` asks, and either the worst cases fit, or the means do and
 * the chance is within `tolerance`. */
bool booking_takes(struct booking *booking, const struct usage_profile *extra, double tolerance);

/* The shares of each resource that the means would take with `extra`, added up. */
double booking_fullness(const struct booking *booking, const struct usage_profile *extra);
