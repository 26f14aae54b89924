#include "falcon/core/failover.h"

/* MISSED_MAX probes in a row are rarely lost by chance. A switch that has never answered gets
 * fewer, so that the next one has time to answer before the client gives up on them all. */
enum { MISSED_MAX = 6, MISSED_AT_FIRST = 3 };

enum { QUIET_TICKS = 8 };

static void choose(struct failover *standby)
{
    for (size_t i = 0; i < standby->count; i++) {
        if (standby->missed[i] < MISSED_MAX) {
            standby->current = i;
            return;
        }
    }
}

struct failover failover_create(size_t count)
{
    struct failover standby = {.count = count};
    for (size_t i = 0; i < count; i++)
        standby.missed[i] = MISSED_AT_FIRST;
    return standby;
}

void failover_note_work(struct failover *standby)
{
    standby->quiet_ticks = 0;
}

bool failover_tick(struct failover *standby)
{
    if (++standby->quiet_ticks > QUIET_TICKS && standby->quiet_ticks % QUIET_TICKS &&
        !standby->missed[standby->current])
        return false;
    for (size_t i = 0; i < standby->count; i++)
        standby->missed[i] += standby->missed[i] < MISSED_MAX;
    choose(standby);
    return true;
}

void failover_hear(struct failover *standby, size_t index)
{
    standby->missed[index] = 0;
    choose(standby);
}
