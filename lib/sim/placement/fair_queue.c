#include "sim/placement/fair_queue.h"

#include "base/mem.h"

/* A tier holds the jobs with the same running count. The counts add up to at most the N slots, so
 * there are fewer than sqrt(2N) + 1 tiers. */
struct fair_queue_tier {
    TAILQ_ENTRY(fair_queue_tier) link;
    TAILQ_HEAD(fair_queue_entries, fair_queue_entry) entries;
    uint64_t running;
};

void fair_queue_start(struct fair_queue *queue)
{
    TAILQ_INIT(&queue->tiers);
}

void fair_queue_free(struct fair_queue *queue)
{
    for (struct fair_queue_tier *tier = TAILQ_FIRST(&queue->tiers), *next; tier; tier = next) {
        next = TAILQ_NEXT(tier, link);
        free(tier);
    }
}

static struct fair_queue_tier *tier_for(struct fair_queue *queue, uint64_t running)
{
    struct fair_queue_tier *above = TAILQ_FIRST(&queue->tiers);
    while (above && above->running < running)
        above = TAILQ_NEXT(above, link);
    if (above && above->running == running)
        return above;
    struct fair_queue_tier *tier = mem_new(struct fair_queue_tier);
    tier->running = running;
    TAILQ_INIT(&tier->entries);
    if (above)
        TAILQ_INSERT_BEFORE(above, tier, link);
    else
        TAILQ_INSERT_TAIL(&queue->tiers, tier, link);
    return tier;
}

static void leave(struct fair_queue *queue, struct fair_queue_entry *entry)
{
    struct fair_queue_tier *tier = entry->tier;
    entry->tier = NULL;
    TAILQ_REMOVE(&tier->entries, entry, link);
    if (TAILQ_EMPTY(&tier->entries)) {
        TAILQ_REMOVE(&queue->tiers, tier, link);
        free(tier);
    }
}

void fair_queue_update(struct fair_queue *queue, struct fair_queue_entry *entry, struct job *job,
                       bool belongs)
{
    if (entry->tier && (!belongs || entry->running != job->running))
        leave(queue, entry);
    if (belongs && !entry->tier) {
        entry->tier = tier_for(queue, job->running);
        if (job->running < entry->running)
            TAILQ_INSERT_HEAD(&entry->tier->entries, entry, link);
        else
            TAILQ_INSERT_TAIL(&entry->tier->entries, entry, link);
    }
    entry->job = job;
    entry->running = job->running;
}

static const struct fair_queue_entry *first_of(const struct fair_queue_tier *tier)
{
    return tier ? TAILQ_FIRST(&tier->entries) : NULL;
}

const struct fair_queue_entry *fair_queue_first(const struct fair_queue *queue)
{
    return first_of(TAILQ_FIRST(&queue->tiers));
}

const struct fair_queue_entry *fair_queue_next(const struct fair_queue_entry *entry)
{
    return TAILQ_NEXT(entry, link) ?: first_of(TAILQ_NEXT(entry->tier, link));
}

const struct fair_queue_entry *fair_queue_last(const struct fair_queue *queue)
{
    const struct fair_queue_tier *tier = TAILQ_LAST(&queue->tiers, fair_queue_tiers);
    return tier ? TAILQ_LAST(&tier->entries, fair_queue_entries) : NULL;
}
