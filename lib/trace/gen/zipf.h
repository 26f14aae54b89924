/* Draws from a Zipf distribution: of `count` ranks, rank k has a weight of 1 / k^`skew`. */
#pragma once

#include "base/random.h"

struct zipf {
    double count;
    double skew;
    double low, first_end, high; /* areas under the curve */
};

/* `count` is at least 1, and `skew` at least 0. */
struct zipf zipf_make(uint64_t count, double skew);

/* Returns a rank from 1 to `count`, in constant expected time. */
uint64_t zipf_draw(const struct zipf *zipf, struct random *random);
