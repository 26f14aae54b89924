/* The demands on which planners are compared: sums of random permutations, in which no port sends
 * to itself. Entries are the bytes that `rate`, in bits a second, carries in the times given. */
#pragma once

#include "ocs/demand.h"

/* Of a window of 3 ms, 4 permutations share 70% and 12 the rest. Each entry has Gaussian noise of
 * 0.3% of the window. */
struct demand *benchmark_skewed(uint32_t ports, double rate, uint64_t seed);

/* 12 permutations, whose entries are 150 us times a log-normal with mu 0 and sigma 1. */
struct demand *benchmark_lognormal(uint32_t ports, double rate, uint64_t seed);
