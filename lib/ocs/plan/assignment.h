/* A schedule without multicast, in a form that is quick to change. Each port has a slot in each
 * day, and an entry that is served in a day holds the slots of both its ports. */
#pragma once

#include "ocs/plan/partial_schedule.h"

struct assignment {
    const struct problem *problem;
    uint32_t days, days_max;
    int64_t *durations;
    uint32_t *slots;  /* see assignment_slots() */
    int64_t *surplus; /* by entry: its days and its offload, less its time */

    /* What is left to the packet switch, as time on a circuit. */
    int64_t *offload;      /* by entry */
    int64_t *port_offload; /* by port */
};

/* Of a partial that is done. */
struct assignment *assignment_create(const struct partial_schedule *partial);
void assignment_destroy(struct assignment *assignment);

/* Both were created from one partial. */
void assignment_copy(struct assignment *to, const struct assignment *from);

/* Adds the days to an empty partial, and closes it. */
void assignment_to_schedule(const struct assignment *assignment, struct partial_schedule *partial);

/* By day: an entry, or NO_ENTRY. */
static inline uint32_t *assignment_slots(const struct assignment *assignment, uint32_t port)
{
    return assignment->slots + (size_t)port * assignment->days_max;
}

/* Gives the entry's slots in that day to `holder`, which is the entry itself or NO_ENTRY. */
static inline void assignment_set_slots(struct assignment *assignment, uint32_t entry, uint32_t day,
                                        uint32_t holder)
{
    for (int side = 0; side < SIDES; side++)
        assignment_slots(assignment, assignment->problem->entries[entry].port[side])[day] = holder;
    assignment->surplus[entry] +=
        holder == entry ? assignment->durations[day] : -assignment->durations[day];
}

void assignment_set_offload(struct assignment *assignment, uint32_t entry, int64_t offload);
void assignment_set_duration(struct assignment *assignment, uint32_t day, int64_t duration);

/* Makes each entry's offload just what its days leave. */
void assignment_fit_offloads(struct assignment *assignment);

/* Takes from each day, starting at `first`, what none of its entries needs, and drops the days of
 * which nothing remains. No surplus may be negative. */
void assignment_trim(struct assignment *assignment, uint32_t first);

/* The sum of days and nights; and the later of that and the time that the packet switch needs. */
int64_t assignment_circuit_time(const struct assignment *assignment);
int64_t assignment_total(const struct assignment *assignment);
