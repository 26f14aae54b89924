#include "falcon/core/lane.h"

#include "base/mem.h"

#define STALLED_AFTER (250 * MILLISECOND)

struct lane *lane_create(const struct placement *placement)
{
    struct lane *lane = mem_new(struct lane);
    lane->tags = placement->tags;
    lane->priority = placement->priority;
    for (size_t i = 0; i < LANE_STATES; i++)
        TAILQ_INIT(&lane->lists[i]);
    return lane;
}

void lane_destroy(struct lane *lane)
{
    for (size_t i = 0; i < LANE_STATES; i++)
        LANE_FOR_EACH (entry, lane, i)
            free(entry);
    free(lane);
}

bool lane_is_stalled(const struct lane *lane, int64_t now)
{
    return lane_requires(lane) && now - lane->moved_at > STALLED_AFTER;
}

/* A call that has been handed out is most likely running. */
size_t lane_backlog(const struct lane *lane, int64_t now)
{
    if (lane_is_stalled(lane, now))
        return 0;
    return lane->counts[LANE_UNSENT] + lane_in_switch(lane) +
           (lane_has_calls(lane) ? 0 : lane->counts[LANE_HANDED_OUT]);
}

/* A task that is passed over moves back, so the retrieve pointer may overtake the place where it
 * was added. It keeps its order, though, and the switch tells where the oldest was added. */
bool lane_is_still_queued(const struct lane_entry *entry, const struct wire_packet *ack)
{
    if (lane_requires(entry->lane) || entry->nodes[0])
        return (int32_t)(entry->position - ack->oldest) > 0;
    uint32_t distance = entry->position - ack->retrieve_ptr;
    return distance > 0 && distance <= WIRE_QUEUE_SIZE;
}
