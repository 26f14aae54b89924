/* Generates the benchmark demands on which planners are compared: sums of random permutations in
 * which no port sends to itself. An entry is drawn as a time, and `rate` turns it into bytes. */
#pragma once

#include "ocs/demand.h"

/* Four permutations share 70% of a window of 3 ms, and twelve share the rest. Each entry has
 * Gaussian noise of 0.3% of the window. */
struct demand *benchmark_skewed(uint32_t ports, double rate, uint64_t seed);

/* There are twelve permutations. An entry is 150 us times a log-normal with mu 0 and sigma 1. */
struct demand *benchmark_lognormal(uint32_t ports, double rate, uint64_t seed);
