#include "falcon/core/replay_window.h"

#include <stddef.h>

#include "falcon/proto/placement.h"

/* More than two clocks drift apart between readings. */
#define DRIFT MILLISECOND

enum { WORDS = REPLAY_SERIALS / 64 };

/* A reading that was delayed overstates the lead, so the smallest lead is kept. */
void replay_set_clock(struct replay_window *window, int64_t asked_at, int64_t reading)
{
    int64_t lead = reading - asked_at;
    window->lead = window->knows_clock ? clock_min(lead, window->lead + DRIFT) : lead;
    if (!window->knows_clock)
        window->opened_at = reading;
    window->knows_clock = true;
}

bool replay_see(struct replay_window *window, uint64_t serial)
{
    uint64_t word = serial / 64;
    uint64_t last = window->newest / 64;
    if (word + WORDS <= last)
        return false;
    for (uint64_t i = 1; last + i <= word && i <= WORDS; i++)
        window->seen[(last + i) % WORDS] = 0;
    window->newest = serial > window->newest ? serial : window->newest;
    uint64_t bit = UINT64_C(1) << serial % 64;
    bool unseen = !(window->seen[word % WORDS] & bit);
    window->seen[word % WORDS] |= bit;
    return unseen;
}

static bool is_proven(const struct replay_window *window, uint64_t tags)
{
    bool proven = tags == PLACEMENT_FUNCTIONS;
    for (size_t i = 0; !proven && i < REPLAY_GRANTS; i++)
        proven = window->granted[i] == tags;
    return proven;
}

void replay_note_grant(struct replay_window *window, uint64_t tags)
{
    if (!is_proven(window, tags))
        window->granted[window->grant_count++ % REPLAY_GRANTS] = tags;
}

bool replay_admits(const struct replay_window *window, int64_t now, int64_t issued_at,
                   uint64_t tags)
{
    return window->knows_clock && issued_at > window->opened_at &&
           issued_at > now + window->lead - REPLAY_FRESH && is_proven(window, tags);
}
