#include "sim/placement/league.h"

#include "base/mem.h"

/* The jobs of one count. Counts that differ add up fast, so N slots make under sqrt(2N) + 1 tiers.
 */
struct league_tier {
    TAILQ_ENTRY(league_tier) link;
    TAILQ_HEAD(league_entries, league_entry) entries;
    uint64_t running;
};

void league_start(struct league *league)
{
    TAILQ_INIT(&league->tiers);
}

void league_free(struct league *league)
{
    for (struct league_tier *tier = TAILQ_FIRST(&league->tiers), *next; tier; tier = next) {
        next = TAILQ_NEXT(tier, link);
        free(tier);
    }
}

static struct league_tier *tier_for(struct league *league, uint64_t running)
{
    struct league_tier *above = TAILQ_FIRST(&league->tiers);
    while (above && above->running < running)
        above = TAILQ_NEXT(above, link);
    if (above && above->running == running)
        return above;
    struct league_tier *tier = mem_new(struct league_tier);
    tier->running = running;
    TAILQ_INIT(&tier->entries);
    if (above)
        TAILQ_INSERT_BEFORE(above, tier, link);
    else
        TAILQ_INSERT_TAIL(&league->tiers, tier, link);
    return tier;
}

static void leave(struct league *league, struct league_entry *entry)
{
    struct league_tier *tier = entry->tier;
    entry->tier = NULL;
    TAILQ_REMOVE(&tier->entries, entry, link);
    if (TAILQ_EMPTY(&tier->entries)) {
        TAILQ_REMOVE(&league->tiers, tier, link);
        free(tier);
    }
}

void league_update(struct league *league, struct league_entry *entry, struct job *job, bool belongs)
{
    if (entry->tier && (!belongs || entry->running != job->running))
        leave(league, entry);
    if (belongs && !entry->tier) {
        entry->tier = tier_for(league, job->running);
        if (job->running < entry->running)
            TAILQ_INSERT_HEAD(&entry->tier->entries, entry, link);
        else
            TAILQ_INSERT_TAIL(&entry->tier->entries, entry, link);
    }
    entry->job = job;
    entry->running = job->running;
}

static const struct league_entry *first_of(const struct league_tier *tier)
{
    return tier ? TAILQ_FIRST(&tier->entries) : NULL;
}

const struct league_entry *league_first(const struct league *league)
{
    return first_of(TAILQ_FIRST(&league->tiers));
}

const struct league_entry *league_next(const struct league_entry *entry)
{
    return TAILQ_NEXT(entry, link) ?: first_of(TAILQ_NEXT(entry->tier, link));
}

const struct league_entry *league_last(const struct league *league)
{
    const struct league_tier *tier = TAILQ_LAST(&league->tiers, league_tiers);
    return tier ? TAILQ_LAST(&tier->entries, league_entries) : NULL;
}
