/* Batches: several values for each task. */
#pragma once

#include <stdint.h>

struct batch_options {
    uint64_t max_args;         /* -n, or 0 */
    uint64_t max_replace_args; /* -N, or 0 */
};
