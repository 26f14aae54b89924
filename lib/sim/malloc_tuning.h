/* Tunes malloc() for a scheduler. That affects the whole process, so only programs call it. */
#pragma once

#include <malloc.h>

#include "sim/scheduler.h"

static inline void malloc_tuning_apply(const struct scheduler *scheduler)
{
    if (scheduler->scratch_size)
        mallopt(M_TOP_PAD, scheduler->scratch_size);
}
