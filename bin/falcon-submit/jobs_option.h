/* The value of -j: a number of tasks, or one that follows from the cores, as in 50%, +2 or -1. */
#pragma once

#include <stdint.h>

#include "base/options.h"

/* A share of the cores, and a number of tasks to add to that. {0} is no limit. */
struct jobs_option {
    double percent;
    int added;
};

options_setter jobs_option_set;

/* Returns the number of tasks, which is at least 1. A share is rounded up, as in GNU parallel. */
uint16_t jobs_option_apply(struct jobs_option option, uint32_t cores);
