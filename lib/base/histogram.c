#include "base/histogram.h"

#include <math.h>
#include <sys/param.h>

static uint64_t least_of(size_t bucket)
{
    size_t shift = MAX(bucket >> HISTOGRAM_BITS, 1) - 1;
    return (uint64_t)(bucket - (shift << HISTOGRAM_BITS)) << shift;
}

uint64_t histogram_percentile(const struct histogram *histogram, double percent)
{
    /* 99.9% of 1,000 is a hair over 999 in binary. */
    double rank = fmax(1, ceil((double)histogram->total * percent / 100 * (1 - 1e-14)));
    if (rank >= (double)histogram->total)
        return histogram->max;
    size_t bucket = 0;
    for (uint64_t seen = 0; (double)(seen += histogram->buckets[bucket].count) < rank;)
        bucket++;
    double excess = histogram->buckets[bucket].excess / (double)histogram->buckets[bucket].count;
    return least_of(bucket) + MIN((uint64_t)(excess + 0.5), histogram->max - least_of(bucket));
}

double histogram_mean(const struct histogram *histogram)
{
    double sum = 0;
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        sum += (double)histogram->buckets[i].count * (double)least_of(i) +
               histogram->buckets[i].excess;
    return histogram->total ? sum / (double)histogram->total : 0;
}
