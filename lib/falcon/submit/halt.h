/* The --halt option, which ends a job early once enough of its tasks have failed. */
#pragma once

#include <stdint.h>

#include "base/options.h"

struct halt {
    enum { HALT_NEVER, HALT_SOON, HALT_NOW } when; /* soon lets the running tasks finish */
    uint32_t failures;
    bool is_percent;
};

/* Reads now,fail=N or soon,fail=N%, as GNU parallel writes them, or never, into a struct halt. */
options_setter halt_set_option;

/* `total` is the number of the job's tasks, or 0 if it is not known. */
bool halt_is_due(const struct halt *halt, uint64_t failed, uint64_t finished, uint64_t total);
