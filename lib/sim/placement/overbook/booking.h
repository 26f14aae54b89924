/* Admission control for one node. It convolves the usage distributions of the node's tasks, to find
 * the chance that together they use more than the node has. */
#pragma once

#include "sim/placement/overbook/usage.h"

/* Distributions are convolved on a grid of this many steps per node. The number has many divisors,
 * so that round amounts need no rounding. */
enum { BOOKING_STEPS = 1920 };

/* The combined use of one resource. */
struct booking_sum {
    double capacity;
    double least;
    double mean;
    double most;

    /* tail[k] is the chance of using more than `least` plus k steps. From `length` on, the chance
     * is 0 or the amount is beyond the node. It is computed lazily, for the first `convolved`
     * tasks. */
    double *tail;
    uint32_t length;
    size_t convolved;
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

/* Returns the chance that some resource is oversubscribed, counting `extra` too unless it is NULL.
 * The result is never below the true chance, and is 0 if the worst cases fit. */
double booking_chance(struct booking *booking, const struct usage_profile *extra);

/* Returns whether the node can take `extra`. The node must be as large as the request. Also the
 * worst cases must fit, or else the means must fit and the chance be within `tolerance`. */
bool booking_admits(struct booking *booking, const struct usage_profile *extra, double tolerance);

/* Returns the sum, over the resources, of the share that the mean use would fill with `extra`. */
double booking_fullness(const struct booking *booking, const struct usage_profile *extra);
