/* A histogram with logarithmic buckets, which gives percentiles of any number of values to within
 * 0.4%. A percentile is exact if no other value lies that near. Start from {0}. It takes 230 KB, so
 * do not put it on the stack. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A bucket holds the values that have the same bit length and the same leading bits. */
enum { HISTOGRAM_BITS = 8, HISTOGRAM_BUCKETS = (65 - HISTOGRAM_BITS) << HISTOGRAM_BITS };

struct histogram {
    uint64_t total;
    uint64_t max;
    struct {
        uint64_t count;
        double excess; /* the sum of its values' distances from its lower edge */
    } buckets[HISTOGRAM_BUCKETS];
};

/* Returns the value's bucket. */
static inline size_t histogram_add(struct histogram *histogram, uint64_t value)
{
    histogram->total++;
    if (value == 0) { /* a fast path, since many delays are 0 */
        histogram->buckets[0].count++;
        return 0;
    }
    int shift = 63 - HISTOGRAM_BITS - __builtin_clzll(value | 1 << HISTOGRAM_BITS);
    size_t bucket = ((size_t)shift << HISTOGRAM_BITS) + (value >> shift);
    histogram->buckets[bucket].count++;
    histogram->buckets[bucket].excess += (double)(int64_t)(value - (value >> shift << shift));
    histogram->max = value > histogram->max ? value : histogram->max;
    return bucket;
}

/* Returns the least value that `percent` of all values are at or below. This and the mean are 0 for
 * an empty histogram. */
uint64_t histogram_percentile(const struct histogram *histogram, double percent);
double histogram_mean(const struct histogram *histogram);
