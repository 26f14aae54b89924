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

struct request_result {
    double fragment_time; /* P */
    double control_delay; /* C */
    double packet_time;   /* equation 1 */
    double circuit_time;  /* equation 2 */

    /* These count the fragments of a message, and are infinite unless the speedup is above 1. The
     * crossover is a little lower, since equation 3 keeps S although it is on both sides. */
    double break_even; /* equation 3: from here on, circuits keep up */
    double crossover;  /* here equations 1 and 2 are equal */
};

struct request_result request_evaluate(const struct request_model *model);
