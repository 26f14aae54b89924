/* A schedule without multicast, as a table that local search can change quickly. The table has a
 * cell, called a slot here, for each port and day. A slot is empty, or holds the entry of the
 * demand (a sender and a receiver) that uses the port in that day. So an entry holds two slots in
 * each day that serves it. */
#pragma once

#include "ocs/plan/parallel_plan.h"

struct assignment {
    const struct problem *problem;
    uint32_t days, days_max;
    int64_t *durations;
    uint8_t *on_switch; /* by day */
    uint32_t *slots;    /* see assignment_slots() */
    int64_t *surplus;   /* by entry: the time of its days, plus its offload, less what it needs */

    /* The traffic that is offloaded to the packet switch, measured as time on a circuit. */
    int64_t *offload;      /* by entry */
    int64_t *port_offload; /* by port */
};

/* The days must serve the demand, with the packet switch if there is one. */
struct assignment assignment_create(const struct problem *problem, const struct partial_day *days,
                                    size_t count);
void assignment_free(struct assignment *assignment);

/* Both assignments must have been created from the same schedule. */
void assignment_copy(struct assignment *to, const struct assignment *from);

/* Adds the days to the empty schedule `partial`, and closes it. */
void assignment_to_schedule(const struct assignment *assignment, struct partial_schedule *partial);
struct parallel_plan *assignment_to_plan(const struct assignment *assignment);

/* Returns a port's slots, indexed by day. Each holds an entry or NO_ENTRY. */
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

/* In each day, gives each idle row its largest entry whose column is idle too. */
void assignment_fill_slots(struct assignment *assignment);

/* Sets each entry's offload to exactly what its days leave unserved. */
void assignment_fit_offloads(struct assignment *assignment);

/* Shortens each day, starting at `first`, by the time that none of its entries needs. Drops the
 * days that become empty. No surplus may be negative. */
void assignment_trim(struct assignment *assignment, uint32_t first);

/* The first returns the sum of the nights and days, on the switch where it is largest. The second
 * returns that or the time that the packet switch needs, whichever is longer. */
int64_t assignment_circuit_time(const struct assignment *assignment);
int64_t assignment_total(const struct assignment *assignment);
