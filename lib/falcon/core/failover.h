/* Failover between switches: a client uses the first in its list that answers. Every client probes
 * them all, so all clients fail over to the same switch, and back. Does no I/O and reads no
 * clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/clock.h"

enum { FAILOVER_SWITCHES_MAX = 4 };

#define FAILOVER_PROBE_PERIOD (SECOND / 2)

struct failover {
    size_t count;
    size_t current;
    unsigned missed[FAILOVER_SWITCHES_MAX]; /* the unanswered probes in a row */
    unsigned quiet_ticks;
};

struct failover failover_create(size_t count);

/* Call it once in each FAILOVER_PROBE_PERIOD. Returns whether to probe all switches now. An idle
 * client probes less often, as long as its switch answers. */
bool failover_tick(struct failover *failover);

/* Reports that the client has sent tasks, or asked for some. */
void failover_note_work(struct failover *failover);

/* Reports that a switch has sent something. */
void failover_hear(struct failover *failover, size_t index);
