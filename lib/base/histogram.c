#include "base/histogram.h"

#include <stddef.h>

/* A bucket holds the values that share their length and their leading bits. */
enum { BITS = HISTOGRAM_PRECISION_BITS };

void histogram_add(struct histogram *histogram, uint64_t value)
{
    int shift = value >> BITS ? 63 - BITS - __builtin_clzll(value) : 0;
    histogram->counts[((size_t)shift << BITS) + (value >> shift)]++;
    histogram->total++;
}

static uint64_t middle_of(size_t bucket)
{
    size_t shift = bucket >> BITS ? (bucket >> BITS) - 1 : 0;
    return ((uint64_t)(bucket - (shift << BITS)) << shift) + (UINT64_C(1) << shift) / 2;
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent)
{
    uint64_t rank = (histogram->total * percent + 99) / 100;
    size_t bucket = 0;
    for (uint64_t seen = histogram->counts[0]; seen < rank; seen += histogram->counts[bucket])
        bucket++;
    return middle_of(bucket);
}
