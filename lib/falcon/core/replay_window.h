/* Replay protection for calls that start unclaimed. A sliding window of serial numbers, as in
 * IPsec, keeps an executor from starting a call twice, and a timestamp from starting an old one. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"

/* The age up to which a call may start. A job that makes progress has shorter waits in the
 * switch. */
#define REPLAY_FRESH SECOND

enum { REPLAY_SERIALS = 1 << 16, REPLAY_GRANTS = 8 };

/* Start from {0}. */
struct replay_window {
    bool knows_clock;
    int64_t opened_at; /* by the submitter's clock */
    int64_t lead;      /* the most by which that clock is ahead of ours */
    uint64_t newest;
    uint64_t seen[REPLAY_SERIALS / 64]; /* a ring of bits, for the serials up to `newest` */
    uint64_t granted[REPLAY_GRANTS];
    unsigned grant_count;
};

/* Reports that the submitter's clock read `reading` at some time after ours read `asked_at`. */
void replay_set_clock(struct replay_window *window, int64_t asked_at, int64_t reading);

/* Reports a grant of a task with these tags, which proves that this executor has them. */
void replay_note_grant(struct replay_window *window, uint64_t tags);

/* Records a serial. Returns false if it has been seen before, or is too far back to tell. */
bool replay_see(struct replay_window *window, uint64_t serial);

/* Returns whether a new, authentic call may start unclaimed. One that was issued before the window
 * opened may not, as the submitter may have fenced it before this session began. */
bool replay_admits(const struct replay_window *window, int64_t now, int64_t issued_at,
                   uint64_t tags);
