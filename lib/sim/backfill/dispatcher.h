/* What the backfilling schedulers share: the queue, the room on the nodes, and the expected ends of
 * the running jobs. A scheduler adds only the rule for which jobs start. Its state must begin with
 * a struct dispatcher. */
#pragma once

#include "sim/backfill/calendar.h"
#include "sim/backfill/job_queue.h"
#include "sim/scheduler.h"

struct dispatcher_options {
    bool whole_nodes;
};

extern const struct sim_option_group dispatcher_options;

struct dispatcher_job {
    struct job_queue_entry entry; /* first */
    struct task *task;
    uint32_t number; /* in `jobs` */
    int64_t end;     /* as it is expected, once the job runs or has a reservation */
    struct room_booking booking;
    struct room_booking on_nodes; /* in `nodes`, if the room is pooled */
};

struct dispatcher {
    /* If it does not matter which nodes a job gets, `room` pools them: it has one large node, with
     * a cpu for each cpu of the cluster or for each whole node. */
    enum { DISPATCHER_BY_NODE, DISPATCHER_POOL_OF_CPUS, DISPATCHER_POOL_OF_NODES } pooling;
    struct room room;
    struct calendar calendar;
    struct job_queue queue;
    void (*decide)(struct sim *sim);

    struct room nodes; /* where a pool's jobs are, if anything depends on that */
    struct dispatcher_kind *kinds;
    size_t kind_count;
    uint32_t node_count;
    struct amount largest;
    bool whole_nodes;
    bool is_decision_pending;
    uint64_t arrivals;
    struct dispatcher_job **jobs; /* all that were ever allocated */
    size_t job_count;
    struct dispatcher_job **spares;
    size_t spare_count;
};

/* `decide` is called at the end of each instant in which a job came or ended, if any job waits. */
void dispatcher_create(struct sim *sim, struct dispatcher *dispatcher,
                       void (*decide)(struct sim *sim));

/* These serve as a scheduler's members of the same names. */
void dispatcher_destroy(struct sim *sim);
bool dispatcher_admit(struct sim *sim, const struct task *task);
void dispatcher_offer(struct sim *sim, struct task *task);
void dispatcher_next(struct sim *sim, uint32_t node, const struct task *finished);
void dispatcher_grow(struct sim *sim);

static inline struct dispatcher_job *dispatcher_job_of(struct job_queue_entry *entry)
{
    return (struct dispatcher_job *)entry;
}

/* Starts a job of the queue on the `booking` that was just chosen for it. */
void dispatcher_start(struct sim *sim, struct dispatcher_job *job);

/* Starts the jobs at the head of the queue, for as long as they fit. Returns the first that does
 * not, or NULL. */
struct dispatcher_job *dispatcher_start_in_order(struct sim *sim);
