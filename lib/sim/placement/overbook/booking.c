#include "sim/placement/overbook/booking.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

/* Less than this fraction of a step is a floating-point error, and is not rounded up. */
static const double slack = 1e-9;

struct booking booking_empty(const struct cluster_node *node)
{
    struct booking booking = {0};
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        booking.sums[r].capacity = usage_capacity(node, r);
    return booking;
}

void booking_free(struct booking *booking)
{
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        free(booking->sums[r].tail);
    free(booking->profiles);
}

static void add_to_sums(struct booking *booking, const struct usage_profile *profile)
{
    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        booking->sums[r].least += usage_least(&profile->of[r]);
        booking->sums[r].mean += usage_mean(&profile->of[r]);
        booking->sums[r].most += usage_most(&profile->of[r]);
    }
    booking->profiles[booking->count++] = profile;
}

void booking_add(struct booking *booking, const struct usage_profile *profile)
{
    booking->profiles =
        mem_grow(booking->profiles, booking->count, sizeof(const struct usage_profile *));
    add_to_sums(booking, profile);
}

/* Deconvolution is numerically unstable, so the sums are rebuilt. */
void booking_remove(struct booking *booking, const struct usage_profile *profile)
{
    for (struct booking_sum *sum = booking->sums; sum < booking->sums + RESOURCE_COUNT; sum++)
        *sum = (struct booking_sum){.capacity = sum->capacity, .tail = sum->tail};
    size_t count = booking->count;
    booking->count = 0;
    for (size_t i = 0; i < count; i++)
        if (booking->profiles[i] != profile)
            add_to_sums(booking, booking->profiles[i]);
}

/* Returns how many steps a point lies above the task's least use, rounded up. The least use is
 * counted exactly, so a task whose use is constant loses nothing to the grid. */
static uint32_t steps_of(const struct booking_sum *sum, const struct usage_need *need, size_t point)
{
    double excess = need->curve->points[point].amount * need->scale - usage_least(need);
    return (uint32_t)MIN(ceil(excess / sum->capacity * BOOKING_STEPS - slack), BOOKING_STEPS + 1);
}

/* Most of a run's time goes here. A loop of fixed length is one that -O2 vectorises. */
static void add_scaled(double *restrict to, const double *restrict from, size_t count, double by)
{
    enum { BLOCK = 4 };
    for (; count >= BLOCK; count -= BLOCK, to += BLOCK, from += BLOCK)
        for (size_t i = 0; i < BLOCK; i++)
            to[i] += from[i] * by;
    for (size_t i = 0; i < count; i++)
        to[i] += from[i] * by;
}

/* The new sum exceeds k if the task takes s steps and the old sum exceeds k - s. That is always so
 * if s exceeds k. */
static void convolve(struct booking_sum *sum, const struct usage_need *need)
{
    const struct usage_curve *curve = need->curve;
    uint32_t widest = steps_of(sum, need, curve->count - 1);
    if (!widest)
        return;
    uint32_t length = MIN(sum->length + widest, BOOKING_STEPS + 1);
    double tail[BOOKING_STEPS + 1];
    memset(tail, 0, length * sizeof *tail);
    double above = 0;
    for (size_t i = curve->count; i-- > 0;) {
        uint32_t steps = steps_of(sum, need, i);
        above += curve->points[i].chance;
        for (uint32_t k = i ? steps_of(sum, need, i - 1) : 0; k < steps; k++)
            tail[k] += above;
        if (sum->length)
            add_scaled(tail + steps, sum->tail, MIN(sum->length, length - steps),
                       curve->points[i].chance);
    }
    sum->tail = sum->tail ?: mem_array(double, BOOKING_STEPS + 1);
    memcpy(sum->tail, tail, length * sizeof *tail);
    sum->length = length;
}

/* Returns the chance that the node's tasks leave no room for `amount` more. */
static double chance_over(const struct booking_sum *sum, double amount)
{
    double room = (sum->capacity - sum->least - amount) / sum->capacity * BOOKING_STEPS + slack;
    return room < 0 ? 1 : (uint32_t)room < sum->length ? sum->tail[(uint32_t)room] : 0;
}

static bool worst_fits(const struct booking_sum *sum, const struct usage_need *extra)
{
    return usage_is_within(sum->most + (extra ? usage_most(extra) : 0), sum->capacity);
}

static double chance_of(struct booking *booking, enum resource r, const struct usage_need *extra)
{
    struct booking_sum *sum = &booking->sums[r];
    if (worst_fits(sum, extra))
        return 0;
    while (sum->convolved < booking->count)
        convolve(sum, &booking->profiles[sum->convolved++]->of[r]);
    if (!extra)
        return chance_over(sum, 0);
    double chance = 0;
    for (size_t i = 0; i < extra->curve->count; i++) {
        const struct usage_point *point = &extra->curve->points[i];
        chance += point->chance * chance_over(sum, point->amount * extra->scale);
    }
    return chance;
}

double booking_chance(struct booking *booking, const struct usage_profile *extra)
{
    double any = 0;
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        any += (1 - any) * chance_of(booking, r, extra ? &extra->of[r] : NULL);
    return MIN(any, 1);
}

bool booking_admits(struct booking *booking, const struct usage_profile *extra, double tolerance)
{
    bool is_safe = true;
    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        const struct booking_sum *sum = &booking->sums[r];
        if (!usage_is_within(extra->of[r].request, sum->capacity) ||
            !usage_is_within(sum->mean + usage_mean(&extra->of[r]), sum->capacity))
            return false;
        is_safe &= worst_fits(sum, &extra->of[r]);
    }
    return is_safe || (tolerance > 0 && usage_is_within(booking_chance(booking, extra), tolerance));
}

double booking_fullness(const struct booking *booking, const struct usage_profile *extra)
{
    double fullness = 0;
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        fullness += (booking->sums[r].mean + usage_mean(&extra->of[r])) / booking->sums[r].capacity;
    return fullness;
}
