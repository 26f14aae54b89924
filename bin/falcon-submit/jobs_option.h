/* The value of -j: a number of tasks, or one that follows from the cores, as in 50%, +2 or -1. */
#pragma once

#include <stdint.h>

#include "base/options.h"

/* Start from {0}, which is no limit. */
struct jobs_option {
    uint16_t on_host; /* the limit of a local job */
    enum { JOBS_NUMBER, JOBS_BELOW_CORES, JOBS_ALL_CORES } kind;
};

options_setter jobs_option_set;

/* Gives the limit of a job on a running switch, which is 0 for none. Executors run no more tasks
 * than they have slots, and the submitter is not told how many those are. So all the cores or more
 * are every free slot, and fewer are refused. */
bool jobs_option_on_cluster(struct jobs_option option, uint16_t *limit, struct error *error);
