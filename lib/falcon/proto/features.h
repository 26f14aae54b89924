/* The features that a switch may lack, and that a task may demand. A set of them is a union of
 * WIRE_LACKS_* bits. See falcon-tofino(7). */
#pragma once

#include <jansson.h>

#include "falcon/proto/placement.h"

static inline unsigned features_demanded(uint8_t priority, uint64_t tags, bool has_needs)
{
    return (priority ? WIRE_LACKS_PRIORITIES : 0U) |
           ((tags & ~PLACEMENT_FUNCTIONS) ? WIRE_LACKS_TAGS : 0U) |
           ((tags & PLACEMENT_FUNCTIONS) ? WIRE_LACKS_CALLS : 0U) |
           (has_needs ? WIRE_LACKS_NEEDS : 0U);
}

/* Returns a new list of the names of the features that are not among `lacks`. */
json_t *features_describe(unsigned lacks);

/* Fills `error` to say that task `seq`, or the job if that is 0, demands the `missing` features.
 * Returns false. */
bool features_refuse(uint64_t seq, unsigned missing, bool has_worker, struct address at,
                     struct error *error);
