/* A flow cannot be ready sooner than if every flow had a switch to itself. From then on it needs
 * its two ports, and a port can do no better than to serve its flows in order of release. */
#include "ocs/online/ideal.h"

#include <math.h>

#include "base/mem.h"
#include "ocs/optics.h"

struct release {
    double ready;
    const struct transfer *flow;
};

static int by_time(const void *left, const void *right)
{
    const struct release *a = left;
    const struct release *b = right;
    return a->ready != b->ready ? (a->ready > b->ready ? 1 : -1)
                                : (a->flow > b->flow) - (a->flow < b->flow);
}

static double time_of(const struct transfer *flow, double rate)
{
    return flow->src == flow->dst ? 0 : optics_time_for((double)flow->bytes, rate);
}

double ideal_end(const struct flows *flows, const uint32_t *order, int64_t origin, double rate)
{
    struct release *releases = mem_array(struct release, flows->count);
    for (uint32_t i = 0; i < flows->count; i++) {
        const struct transfer *flow = &flows->each[order[i]];
        double ready = (double)(flows_earliest(flow) - origin);
        for (uint32_t k = 0; k < flow->after_count; k++) {
            uint32_t other = flows->after[flow->first_after + k];
            ready = fmax(ready, releases[other].ready + time_of(&flows->each[other], rate) +
                                    (double)flow->compute);
        }
        releases[order[i]] = (struct release){ready, flow};
    }
    qsort(releases, flows->count, sizeof *releases, by_time);
    double *free_at = mem_array(double, 2 * (size_t)flows->ports);
    double end = 0;
    for (const struct release *at = releases; at < releases + flows->count; at++) {
        double *sender = &free_at[at->flow->src];
        double *receiver = &free_at[flows->ports + at->flow->dst];
        *sender = fmax(*sender, at->ready) + time_of(at->flow, rate);
        *receiver = fmax(*receiver, at->ready) + time_of(at->flow, rate);
        end = fmax(end, fmax(*sender, *receiver));
    }
    free(free_at);
    free(releases);
    return end;
}
