/* Generates a synthetic trace. Its tasks are drawn while it is iterated, and are never
 * stored. */
#pragma once

#include "trace/trace.h"

/* The time to draw a task's nodes grows with the square of their number. */
enum { GENERATOR_REPLICAS_MAX = 64 };

struct generator_options {
    uint64_t tasks;
    const char *duration; /* as distribution_parse() takes it */
    double rate;          /* tasks a second. Jobs arrive as a Poisson process, the first at 0 */
    double swing;         /* the share by which the rate rises and falls, as a sine; or 0 */
    int64_t period;       /* of that sine */
    uint32_t job_size;
    uint32_t users; /* or 0 */
    uint64_t input_bytes;
    uint64_t objects; /* or 0 */
    double zipf;
    uint32_t data_nodes; /* or 0 */
    uint32_t replicas;   /* from 1 to `data_nodes` */
    uint64_t seed;
};

struct trace *generator_open(const struct generator_options *options, struct error *error);
