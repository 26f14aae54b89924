/* A schedule without multicast, in a form that is quick to change. Each line has a seat in each
 * day, and an entry that is served in a day holds the seats of both its lines. */
#pragma once

#include "ocs/plan/draft.h"

struct roster {
    const struct problem *problem;
    uint32_t days, days_max;
    int64_t *durations;
    uint32_t *seats;  /* see roster_seats() */
    int64_t *surplus; /* by entry: its days and its spill, less its time */

    /* What is left to the packet switch, as time on a circuit. */
    int64_t *spill;      /* by entry */
    int64_t *line_spill; /* by line */
};

/* Of a draft that is done. */
struct roster *roster_create(const struct draft *draft);
void roster_destroy(struct roster *roster);

/* Both were created from one draft. */
void roster_copy(struct roster *to, const struct roster *from);

/* Adds the days to an empty draft, and closes it. */
void roster_replay(const struct roster *roster, struct draft *draft);

/* By day: an entry, or NO_ENTRY. */
static inline uint32_t *roster_seats(const struct roster *roster, uint32_t line)
{
    return roster->seats + (size_t)line * roster->days_max;
}

/* Gives the entry's seats in that day to `holder`, which is the entry itself or NO_ENTRY. */
static inline void roster_seat(struct roster *roster, uint32_t entry, uint32_t day, uint32_t holder)
{
    for (int side = 0; side < SIDES; side++)
        roster_seats(roster, roster->problem->entries[entry].line[side])[day] = holder;
    roster->surplus[entry] += holder == entry ? roster->durations[day] : -roster->durations[day];
}

void roster_set_spill(struct roster *roster, uint32_t entry, int64_t spill);
void roster_set_duration(struct roster *roster, uint32_t day, int64_t duration);

/* Makes each entry's spill just what its days leave. */
void roster_settle_spills(struct roster *roster);

/* Takes from each day, starting at `first`, what none of its entries needs, and drops the days of
 * which nothing remains. No surplus may be negative. */
void roster_trim(struct roster *roster, uint32_t first);

/* The sum of days and nights; and the later of that and the time that the packet switch needs. */
int64_t roster_circuit_time(const struct roster *roster);
int64_t roster_total(const struct roster *roster);
