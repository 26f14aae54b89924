/* The computation of a task, the same for Falcon, for Gearman and for the bare loop. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

/* Runs as many steps of a hash as the decimal `argument` says. Each step needs the one before, so
 * a compiler can neither skip nor vectorise them. */
static inline uint64_t work_run(const char *argument)
{
    uint64_t state = 1;
    for (unsigned long steps = strtoul(argument, NULL, 10); steps; steps--)
        state = (state ^ state >> 29) * UINT64_C(6364136223846793005) + steps;
    return state;
}
