/* Which of several switches to use: the first that answers. Every client probes them all, so that
 * all come to the same one, and go back to it. Does no I/O and reads no clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/clock.h"

enum { STANDBY_SWITCHES_MAX = 4 };

#define STANDBY_PROBE_PERIOD (SECOND / 2)

struct standby {
    size_t count;
    size_t current;
    unsigned missed[STANDBY_SWITCHES_MAX]; /* probes in a row */
    unsigned quiet_ticks;
};

struct standby standby_create(size_t count);

/* Call it once in each period. Returns whether to probe them all now. A client that has only been
 * waiting does so less often, while its switch answers. */
bool standby_tick(struct standby *standby);

/* The client has sent tasks, or asked for some. */
void standby_note_work(struct standby *standby);

/* A switch has sent something. */
void standby_hear(struct standby *standby, size_t index);
