/* Jobs in order of how many tasks they run, the fewest first. Among equals, a job whose count has
 * fallen goes first, and any other last: a job that ends a task has the first claim on that slot.
 */
#pragma once

#include "sim/frame.h"

/* A job's place in one league. Start from {0}. */
struct league_entry {
    TAILQ_ENTRY(league_entry) link;
    struct league_tier *tier; /* or NULL, while it is not in the league */
    struct job *job;
    uint64_t running; /* when it was last updated */
};

struct league {
    TAILQ_HEAD(league_tiers, league_tier) tiers;
};

void league_start(struct league *league);
void league_free(struct league *league);

/* Call whenever the job's count changes, or whether it belongs. */
void league_update(struct league *league, struct league_entry *entry, struct job *job,
                   bool belongs);

/* Each is NULL if there is none. */
const struct league_entry *league_first(const struct league *league);
const struct league_entry *league_next(const struct league_entry *entry);
const struct league_entry *league_last(const struct league *league);
