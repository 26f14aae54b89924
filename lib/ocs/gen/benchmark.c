#include "ocs/gen/benchmark.h"

#include <stdbool.h>

#include "ocs/gen/sample.h"

enum { LARGE_COUNT = 4, SMALL_COUNT = 12, LOGNORMAL_COUNT = 12 };

/* These are in seconds. */
static const double window = 3e-3;
static const double noise = 0.003 * 3e-3;
static const double lognormal_median = 150e-6;

typedef double time_drawer(struct random *random);

static double draw_large(struct random *random)
{
    return 0.7 * window / LARGE_COUNT + noise * sample_normal(random);
}

static double draw_small(struct random *random)
{
    return 0.3 * window / SMALL_COUNT + noise * sample_normal(random);
}

static double draw_lognormal(struct random *random)
{
    return lognormal_median * sample_lognormal(random, 1);
}

static bool has_fixed_point(const uint32_t *to, uint32_t ports)
{
    for (uint32_t port = 0; port < ports; port++)
        if (to[port] == port)
            return true;
    return false;
}

static void add_permutations(struct demand *demand, unsigned count, time_drawer *draw, double rate,
                             struct random *random)
{
    if (demand->ports < 2)
        return;
    AUTO_FREE uint32_t *to = sample_new_population(demand->ports, demand->ports);
    while (count--) {
        do /* about e = 2.7 times on average */
            random_shuffle(random, to, demand->ports);
        while (has_fixed_point(to, demand->ports));
        for (uint32_t port = 0; port < demand->ports; port++)
            *demand_at(demand, port, to[port]) += (uint64_t)round(fmax(draw(random), 0) * rate / 8);
    }
}

struct demand *benchmark_skewed(uint32_t ports, double rate, uint64_t seed)
{
    struct random random = {seed};
    struct demand *demand = demand_create(ports);
    add_permutations(demand, LARGE_COUNT, draw_large, rate, &random);
    add_permutations(demand, SMALL_COUNT, draw_small, rate, &random);
    return demand;
}

struct demand *benchmark_lognormal(uint32_t ports, double rate, uint64_t seed)
{
    struct random random = {seed};
    struct demand *demand = demand_create(ports);
    add_permutations(demand, LOGNORMAL_COUNT, draw_lognormal, rate, &random);
    return demand;
}
