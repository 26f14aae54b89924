/* For a program to call before a long run. It changes the whole process, so no library code does.
 */
#pragma once

#include <malloc.h>

#include "sim/scheduler.h"

static inline void allocator_suit(const struct scheduler *scheduler)
{
    if (scheduler->scratch_size)
        mallopt(M_TOP_PAD, scheduler->scratch_size);
}
