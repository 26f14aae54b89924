/* Percentiles of any number of values, in fixed memory and to within 0.4%. Start from {0}. */
#pragma once

#include <stdint.h>

enum { HISTOGRAM_PRECISION_BITS = 7 };

struct histogram {
    uint64_t total;
    uint64_t counts[(65 - HISTOGRAM_PRECISION_BITS) << HISTOGRAM_PRECISION_BITS];
};

void histogram_add(struct histogram *histogram, uint64_t value);

/* The least value that `percent` of all are at or below, or 0 if there are none. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent);
