/* A closed-form model of the latency of a request to many back ends, by packet and by circuit.
 * These are equations 1 to 3 of Rodrigues et al., and the comments give the paper's symbols. Input
 * times are nanoseconds, and results are seconds. */
#pragma once

#include <stdint.h>

struct request_model {
    double packet_rate;     /* bits a second; P is a fragment's time at this rate */
    uint64_t fragment_size; /* above 0 */
    double speedup;         /* omega: a circuit's rate over the packet switch's */
    int64_t night;          /* R */
    int64_t switch_delay;   /* S */
    int64_t schedule_time;  /* theta */
    uint32_t backends;      /* N */
    uint64_t request_size;  /* F, once rounded up to whole fragments */
    uint64_t response_size; /* B, likewise */
};

double request_fragment_time(const struct request_model *model); /* P */
double request_control_delay(const struct request_model *model); /* C */
double request_packet_time(const struct request_model *model);   /* equation 1 */
double request_circuit_time(const struct request_model *model);  /* equation 2 */

/* Equation 3: returns the fragments that each message needs for circuits to keep up. This and
 * request_crossover() are infinite unless the speedup is above 1. */
double request_break_even(const struct request_model *model);

/* Returns the fragments at which equations 1 and 2 are equal. That is a little below equation 3,
 * which keeps S although it is on both sides and cancels. */
double request_crossover(const struct request_model *model);
