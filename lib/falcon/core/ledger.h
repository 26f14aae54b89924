/* An executor's account of its resources: what it has, what its tasks have booked, and what it
 * holds back for tasks that are still to come.
 *
 * Every task takes a slot and a cpu. The caller counts those tasks, and the ledger books what a
 * sized task needs beyond that. Resources are held back in two cases:
 *
 * - A reservation collects room for a task that narrower ones would starve. It holds GPUs and named
 *   amounts first, and cpus and memory only once it has those, so that less stands idle.
 * - While tasks for GPUs keep coming, cpus and memory are kept for each GPU that is free. */
#pragma once

#include "falcon/proto/amounts.h"
#include "falcon/proto/wire.h"

struct ledger {
    size_t slots;
    struct amounts capacity;
    int64_t ends_at; /* or NEVER */

    struct amounts unbooked;
    size_t sized_tasks;
    uint64_t bookings; /* all that there have been */
    bool is_reserving;
    struct amounts reserved;

    bool expects_gpu_tasks;
    struct amounts gpu_task;         /* the needs of the last one */
    struct amounts beside_gpu_tasks; /* the capacity less their bookings */
    size_t gpu_tasks;
    int64_t gpu_idle_since; /* since when another could have started; or NEVER */
    int64_t gpu_probe_at;   /* while there is no room for one, when to look for it; or NEVER */
    unsigned gpu_probes;    /* since one was last seen */
};

/* `capacity` has the time that is left `now`. */
void ledger_init(struct ledger *ledger, size_t slots, const struct amounts *capacity, int64_t now);

void ledger_book(struct ledger *ledger, const struct amounts *needs);
void ledger_release(struct ledger *ledger, const struct amounts *needs);

/* Starts a reservation, or with NULL ends it. */
void ledger_reserve(struct ledger *ledger, const struct amounts *needs);

/* Returns how many tasks may run at once, with the sized ones that are booked. */
static inline size_t ledger_limit(const struct ledger *ledger)
{
    size_t cpus = ledger->unbooked.cpus + ledger->sized_tasks;
    return cpus < ledger->slots ? cpus : ledger->slots;
}

/* These return whether cpus are held back: for GPUs, and for any reason. */
bool ledger_keeps_for_gpus(const struct ledger *ledger);
bool ledger_holds_back(const struct ledger *ledger);

/* Gives the capacity, with the time that is left. */
void ledger_get_capacity(const struct ledger *ledger, int64_t now, struct amounts *capacity);

/* Below, `tasks` is the number that hold a slot or wait for one. */

void ledger_get_used(const struct ledger *ledger, size_t tasks, struct amounts *used);

/* Gives what a request of this scope may offer, and returns for how many tasks that has slots. */
size_t ledger_get_room(const struct ledger *ledger, int64_t now, size_t tasks,
                       enum wire_scope scope, struct amounts *room);

/* Returns whether the reserved task could start. */
bool ledger_has_reserved_room(const struct ledger *ledger, int64_t now, size_t tasks);

/* Returns the largest share of any resource that stands idle for the reservation. */
double ledger_idle_share(const struct ledger *ledger, size_t tasks);

/* Reports that a request has passed over a task for GPUs. */
void ledger_note_gpu_task_waits(struct ledger *ledger);

/* Stops keeping cpus for GPUs that have found no task. Returns whether the requests are to be sent
 * again: for that reason, or to learn whether such a task still waits. */
bool ledger_advance(struct ledger *ledger, int64_t now, size_t tasks);
int64_t ledger_deadline(const struct ledger *ledger);
