/* Percentiles of any number of values, in fixed memory and to within 0.4%. One is exact if no other
 * value lies that near. Start from {0}; at 230 KB, it is no thing for a stack. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A bucket holds the values that share their length and their leading bits. */
enum { HISTOGRAM_BITS = 8, HISTOGRAM_BUCKETS = (65 - HISTOGRAM_BITS) << HISTOGRAM_BITS };

struct histogram {
    uint64_t total;
    uint64_t max;
    struct {
        uint64_t count;
        double excess; /* the sum of what its values have above its least */
    } buckets[HISTOGRAM_BUCKETS];
};

/* Returns the value's bucket. */
static inline size_t histogram_add(struct histogram *histogram, uint64_t value)
{
    histogram->total++;
    if (value == 0) { /* as most of some delays are */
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

/* The least value that `percent` of all are at or below. This and the mean are 0 if there are none.
 */
uint64_t histogram_percentile(const struct histogram *histogram, double percent);
double histogram_mean(const struct histogram *histogram);
