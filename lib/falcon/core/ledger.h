/* What an executor remembers of a job's calls, so that it runs none twice, and none that is old.
 * A call that is turned down here is not lost: it is claimed from its submitter, which knows.
 * Does no I/O and reads no clock. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"

/* Longer than a task waits in the switch while its job makes headway. */
#define LEDGER_FRESH SECOND

enum { LEDGER_SERIALS = 1 << 16, LEDGER_GRANTS = 8 };

/* Start from {0}. */
struct ledger {
    bool knows_clock;
    int64_t opened_at; /* by the submitter's clock */
    int64_t lead;      /* by which that clock is ahead of ours, at most */
    uint64_t newest;
    uint64_t seen[LEDGER_SERIALS / 64]; /* a ring of bits, for the serials up to `newest` */
    uint64_t granted[LEDGER_GRANTS];
    unsigned grant_count;
};

/* The submitter's clock read `reading` at some time after ours read `asked_at`. */
void ledger_set_clock(struct ledger *ledger, int64_t asked_at, int64_t reading);

/* The submitter has granted a task with these tags, and so found that this executor has them. */
void ledger_note_grant(struct ledger *ledger, uint64_t serial, uint64_t tags);

bool ledger_is_fresh(const struct ledger *ledger, int64_t now, int64_t issued_at);

/* Whether an authentic call may run. It is then noted. */
bool ledger_admit(struct ledger *ledger, int64_t now, uint64_t serial, int64_t issued_at,
                  uint64_t tags);
