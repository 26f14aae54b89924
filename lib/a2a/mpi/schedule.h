/* Turns a plan into a list of actions for each host of a job.
 *
 * Flows of different phases must not meet on a cable. A barrier in each phase would see to that, at
 * the cost of a latency for each doubling of the job. Here a flow waits only for the flows that
 * last used its cables. Their receivers each send it an empty message, a token, which costs one
 * latency. */
#pragma once

#include "a2a/plan.h"

/* In the order in which a host does them within a phase. */
enum schedule_verb {
    SCHEDULE_RECEIVE, /* the blocks from the peer */
    SCHEDULE_AWAIT,   /* a token from the peer */
    SCHEDULE_SEND,    /* the blocks to the peer */
    SCHEDULE_SIGNAL,  /* send the peer a token, once this phase's blocks have arrived */
};

/* An action has its phase in the highest bits, then its verb, and then its peer, which is a host.
 * So the order of the numbers is the order of the actions. */
typedef uint32_t schedule_action;

enum { SCHEDULE_PEER_BITS = 13, SCHEDULE_PHASE_SHIFT = SCHEDULE_PEER_BITS + 2 };
_Static_assert(FABRIC_HOSTS_MAX <= 1 << SCHEDULE_PEER_BITS, "a host must fit into an action");

struct schedule_list {
    schedule_action *actions;
    uint32_t count;
};

/* Fills a schedule, not yet sorted, for each rank of the fabric. The flows of hosts that are not
 * used are left out, and so are the phases that this leaves empty. It sets `phases` to the
 * number of the others, and fails if they are too many. */
bool schedule_make(const struct plan *plan, const struct fabric *fabric, const bool *is_used,
                   struct schedule_list *schedules, uint32_t *phases, struct error *error);

void schedule_sort(struct schedule_list *schedule);

static inline uint32_t schedule_phase(schedule_action action)
{
    return action >> SCHEDULE_PHASE_SHIFT;
}

static inline enum schedule_verb schedule_verb(schedule_action action)
{
    return (enum schedule_verb)(action >> SCHEDULE_PEER_BITS & 3);
}

static inline uint32_t schedule_peer(schedule_action action)
{
    return action & ((1U << SCHEDULE_PEER_BITS) - 1);
}
