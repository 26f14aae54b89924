/* Asks a switch how many slots its executors have, or which features it lacks. */
#pragma once

#include "falcon/client/state_dir.h"
#include "falcon/proto/amounts.h"

/* Counts the slots of the executors that provide `tags`, and could hold `needs`, which may be NULL.
 * It waits for the answer, and fails if none comes in the usual time. */
bool census_count_slots(struct state_dir_switch target, const struct key *key, uint64_t tags,
                        const struct amounts *needs, uint32_t *slots, struct error *error);

/* Gives the WIRE_LACKS_* bits of the switch that answers, and its address. Returns false if none
 * does within a second. */
bool census_ask_lacks(struct state_dir_switch target, const struct key *key, unsigned *lacks,
                      struct address *address);
