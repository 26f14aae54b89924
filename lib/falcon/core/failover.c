#include "falcon/core/failover.h"

/* MISSED_MAX probes in a row are rarely lost by chance. A switch that has never answered gets
 * fewer, so that the next one has time to answer before the client gives up on them all. */
enum { MISSED_MAX = 6, MISSED_AT_FIRST = 3 };

enum { QUIET_TICKS = 8 };

static void choose(struct failover *failover)
{
    for (size_t i = 0; i < failover->count; i++) {
        if (failover->missed[i] < MISSED_MAX) {
            failover->current = i;
            return;
        }
    }
}

struct failover failover_create(size_t count)
{
    struct failover failover = {.count = count};
    for (size_t i = 0; i < count; i++)
        failover.missed[i] = MISSED_AT_FIRST;
    return failover;
}

void failover_note_work(struct failover *failover)
{
    failover->quiet_ticks = 0;
}

bool failover_tick(struct failover *failover)
{
    if (++failover->quiet_ticks > QUIET_TICKS && failover->quiet_ticks % QUIET_TICKS &&
        !failover->missed[failover->current])
        return false;
    for (size_t i = 0; i < failover->count; i++)
        failover->missed[i] += failover->missed[i] < MISSED_MAX;
    choose(failover);
    return true;
}

void failover_hear(struct failover *failover, size_t index)
{
    failover->missed[index] = 0;
    choose(failover);
}
