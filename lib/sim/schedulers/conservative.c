/* Conservative backfilling: each waiting job in turn reserves the earliest time that delays no job
 * ahead of it, and starts if that time is now. The plan is made afresh at each decision. */

#include "base/fifo.h"
#include "sim/backfill/dispatcher.h"
#include "sim/backfill/profile.h"

struct conservative_options {
    uint32_t reservations;
};

static SIM_OPTION_GROUP(conservative_options, NULL,
                        SIM_OPTION(conservative_options, reservations, "reservations", "N",
                                   "the most waiting jobs that reserve a time (default 500)",
                                   "500"));

/* The profile is the whole plan of a pooled room. Otherwise it only rules out times, and the
 * reservations are also in the calendar, on their own nodes. */
struct conservative {
    struct dispatcher dispatcher;
    struct profile profile;
    struct fifo reserved; /* jobs, which are out of the queue during the decision */
    int64_t now;
    uint64_t *backfilled;
    uint64_t *unreserved;
};

/* Returns whether the same nodes have room for all of that time. ROOM_WINDOW then has them. */
static bool has_nodes(struct dispatcher *dispatcher, const struct job_queue_request *request,
                      int64_t start)
{
    room_watch(&dispatcher->room, &request->needs);
    return calendar_scan_window(&dispatcher->calendar, start, start + request->estimate) &&
           room_fits(&dispatcher->room, ROOM_WINDOW, &request->needs);
}

static bool can_start(void *context, const struct job_queue_request *request, bool is_bound)
{
    struct conservative *self = context;
    struct dispatcher *dispatcher = &self->dispatcher;
    if (!profile_fits_now(&self->profile, &request->needs, request->estimate))
        return false;
    return dispatcher->pooling != DISPATCHER_BY_NODE ||
           (room_fits(&dispatcher->room, ROOM_NOW, &request->needs) &&
            has_nodes(dispatcher, request, self->now));
}

/* Starts the job if it can, and returns whether it did. */
static bool try_start(struct sim *sim, struct dispatcher_job *job)
{
    struct conservative *self = sim->state;
    struct dispatcher *dispatcher = &self->dispatcher;
    if (!can_start(self, &job->entry.request, false))
        return false;
    room_choose(&dispatcher->room,
                dispatcher->pooling == DISPATCHER_BY_NODE ? ROOM_WINDOW : ROOM_NOW,
                &job->entry.request.needs, &job->booking);
    dispatcher_start(sim, job);
    profile_take(&self->profile, room_total_of(&job->booking), sim->now, job->end);
    ++*self->backfilled;
    return true;
}

/* A job cannot start before one ahead of it that needs no more. */
static int64_t least_start(const struct conservative *self, const struct job_queue_request *request)
{
    int64_t start = self->now;
    for (size_t i = 0; i < self->reserved.count; i++) {
        const struct dispatcher_job *job = fifo_at(&self->reserved, struct dispatcher_job *, i);
        const struct job_queue_request *ahead = &job->entry.request;
        if (job->booking.count && ahead->estimate <= request->estimate &&
            needs_are_within(&ahead->needs, &request->needs))
            start = MAX(start, job->end - ahead->estimate);
    }
    return start;
}

/* Returns the first time at which a job can start, or one that is past the end of the clock. */
static int64_t find_start(struct conservative *self, const struct job_queue_request *request)
{
    struct dispatcher *dispatcher = &self->dispatcher;
    int64_t start =
        dispatcher->pooling == DISPATCHER_BY_NODE ? least_start(self, request) : self->now;
    for (;;) {
        start = profile_find(&self->profile, &request->needs, request->estimate, start);
        if (dispatcher->pooling != DISPATCHER_BY_NODE || start > TRACE_TIME_MAX ||
            has_nodes(dispatcher, request, start))
            return start;
        /* No window can hold a time at which the job does not fit at all. */
        if (room_fits_watched(&dispatcher->room))
            calendar_seek(&dispatcher->calendar, start);
        start = calendar_next_release(&dispatcher->calendar);
    }
}

static void reserve(struct conservative *self, struct dispatcher_job *job)
{
    struct dispatcher *dispatcher = &self->dispatcher;
    const struct job_queue_request *request = &job->entry.request;
    job_queue_remove(&dispatcher->queue, &job->entry);
    fifo_push(&self->reserved, struct dispatcher_job *, job);
    job->booking.count = 0;
    int64_t start = find_start(self, request);
    if (start > TRACE_TIME_MAX)
        return;
    job->end = start + request->estimate;
    struct room_total total = {.cpus = request->needs.cpus};
    if (dispatcher->pooling == DISPATCHER_BY_NODE) {
        room_choose(&dispatcher->room, ROOM_WINDOW, &request->needs, &job->booking);
        room_enter(&dispatcher->room, &job->booking);
        calendar_add(&dispatcher->calendar, (struct calendar_change){start, &job->booking, 1});
        calendar_add(&dispatcher->calendar, (struct calendar_change){job->end, &job->booking, -1});
        total = room_total_of(&job->booking);
    }
    profile_take(&self->profile, total, start, job->end);
}

static void cancel_reservations(struct conservative *self)
{
    struct dispatcher *dispatcher = &self->dispatcher;
    calendar_seek(&dispatcher->calendar, self->now);
    while (self->reserved.count) {
        struct dispatcher_job *job = fifo_pop(&self->reserved, struct dispatcher_job *);
        if (job->booking.count) {
            int64_t start = job->end - job->entry.request.estimate;
            calendar_remove(&dispatcher->calendar,
                            (struct calendar_change){start, &job->booking, 1});
            calendar_remove(&dispatcher->calendar,
                            (struct calendar_change){job->end, &job->booking, -1});
            room_leave(&dispatcher->room, &job->booking);
        }
        job_queue_add(&dispatcher->queue, &job->entry);
    }
}

/* A reservation only takes room. So once no job in the queue can start, the rest of the plan does
 * not matter, and is not made. */
static void decide(struct sim *sim)
{
    struct conservative *self = sim->state;
    struct dispatcher *dispatcher = &self->dispatcher;
    if (!dispatcher_start_in_order(sim) ||
        !room_fits(&dispatcher->room, ROOM_NOW, &dispatcher->queue.root->least.needs))
        return;
    uint32_t most = SIM_OPTIONS(sim, conservative_options)->reservations;
    self->now = sim->now;
    profile_start(&self->profile, &dispatcher->calendar, sim->now);
    for (struct job_queue_entry *next;
         (next = job_queue_find(&dispatcher->queue, can_start, self));) {
        /* The jobs ahead of `next` cannot start, and their reservations may stop it too. */
        bool is_possible = true;
        while (is_possible && job_queue_head(&dispatcher->queue) != next &&
               self->reserved.count < most) {
            reserve(self, dispatcher_job_of(job_queue_head(&dispatcher->queue)));
            is_possible =
                profile_fits_now(&self->profile, &next->request.needs, next->request.estimate);
        }
        bool passes_unreserved = job_queue_head(&dispatcher->queue) != next;
        if (is_possible && try_start(sim, dispatcher_job_of(next)))
            *self->unreserved += passes_unreserved;
    }
    cancel_reservations(self);
}

static void *create(struct sim *sim)
{
    struct conservative *self = sim_new(sim, struct conservative);
    self->backfilled = sim_counter(sim, "backfilled");
    self->unreserved = sim_counter(sim, "passed_unreserved");
    dispatcher_create(sim, &self->dispatcher, decide);
    return self;
}

static void destroy(struct sim *sim)
{
    struct conservative *self = sim->state;
    free(self->profile.steps);
    fifo_free(&self->reserved);
    dispatcher_destroy(sim);
}

SCHEDULER(.name = "conservative", .abilities = CAN_GANG | CAN_BACKFILL,
          .options = {&dispatcher_options, &conservative_options}, .create = create,
          .destroy = destroy, .admit = dispatcher_admit, .offer = dispatcher_offer,
          .next = dispatcher_next, .grow = dispatcher_grow)
