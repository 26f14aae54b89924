#include "falcon/core/ledger.h"

#include <stddef.h>

#include "falcon/proto/placement.h"

enum { WORDS = LEDGER_SERIALS / 64 };

void ledger_set_clock(struct ledger *ledger, int64_t asked_at, int64_t reading)
{
    if (!ledger->knows_clock)
        ledger->opened_at = reading;
    ledger->knows_clock = true;
    ledger->lead = reading - asked_at;
}

/* False if it has been seen, or is too far back to tell. */
static bool see(struct ledger *ledger, uint64_t serial)
{
    uint64_t word = serial / 64;
    uint64_t last = ledger->newest / 64;
    if (word + WORDS <= last)
        return false;
    for (uint64_t i = 1; last + i <= word && i <= WORDS; i++)
        ledger->seen[(last + i) % WORDS] = 0;
    ledger->newest = serial > ledger->newest ? serial : ledger->newest;
    uint64_t bit = UINT64_C(1) << serial % 64;
    bool unseen = !(ledger->seen[word % WORDS] & bit);
    ledger->seen[word % WORDS] |= bit;
    return unseen;
}

static bool is_proven(const struct ledger *ledger, uint64_t tags)
{
    bool proven = tags == PLACEMENT_FUNCTIONS;
    for (size_t i = 0; !proven && i < LEDGER_GRANTS; i++)
        proven = ledger->granted[i] == tags;
    return proven;
}

void ledger_note_grant(struct ledger *ledger, uint64_t serial, uint64_t tags)
{
    see(ledger, serial);
    if (!is_proven(ledger, tags))
        ledger->granted[ledger->grant_count++ % LEDGER_GRANTS] = tags;
}

bool ledger_is_fresh(const struct ledger *ledger, int64_t now, int64_t issued_at)
{
    return ledger->knows_clock && issued_at >= ledger->opened_at &&
           issued_at > now + ledger->lead - LEDGER_FRESH;
}

bool ledger_admit(struct ledger *ledger, int64_t now, uint64_t serial, int64_t issued_at,
                  uint64_t tags)
{
    return ledger_is_fresh(ledger, now, issued_at) && is_proven(ledger, tags) &&
           see(ledger, serial);
}
