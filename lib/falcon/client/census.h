/* Asks a switch how many slots its executors have. */
#pragma once

#include "falcon/client/state_dir.h"
#include "falcon/proto/amounts.h"

/* Counts the slots of the executors that provide `tags`, and could hold `needs`, which may be NULL.
 * It waits for the answer, and fails if none comes in the usual time. */
bool census_count_slots(struct state_dir_switch target, const struct key *key, uint64_t tags,
                        const struct amounts *needs, uint32_t *slots, struct error *error);
