/* What an executor remembers of a job's calls, so that it starts none twice, and none that is old.
 */
#pragma once

#include <stdbool.h>

#include "base/clock.h"

/* Longer than a task waits in the switch while its job makes headway. */
#define REPLAY_FRESH SECOND

enum { REPLAY_SERIALS = 1 << 16, REPLAY_GRANTS = 8 };

/* Start from {0}. */
struct replay_window {
    bool knows_clock;
    int64_t opened_at; /* by the submitter's clock */
    int64_t lead;      /* by which that clock is ahead of ours, at most */
    uint64_t newest;
    uint64_t seen[REPLAY_SERIALS / 64]; /* a ring of bits, for the serials up to `newest` */
    uint64_t granted[REPLAY_GRANTS];
    unsigned grant_count;
};

/* The submitter's clock read `reading` at some time after ours read `asked_at`. */
void replay_set_clock(struct replay_window *window, int64_t asked_at, int64_t reading);

/* The submitter has granted a task with these tags, and so found that this executor has them. */
void replay_note_grant(struct replay_window *window, uint64_t tags);

/* Notes a serial. False if it has been noted before, or is too far back to tell. */
bool replay_see(struct replay_window *window, uint64_t serial);

/* Whether an authentic call that is seen for the first time may start unclaimed. One that was
 * issued before the window opened may not, as the submitter may have fenced it without us. */
bool replay_admits(const struct replay_window *window, int64_t now, int64_t issued_at,
                   uint64_t tags);
