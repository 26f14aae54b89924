/* EASY backfilling: jobs start in order, and a later one may pass the first that does not fit if,
 * by the estimates, that does not delay the first. */

#include "sim/backfill/dispatcher.h"

struct backfill {
    struct dispatcher dispatcher;
    int64_t until_reserved; /* the time until the head of the queue is expected to start */
    uint64_t *backfilled;
};

static bool choose_nodes(const struct backfill *self, const struct job_queue_request *request,
                         struct room_booking *booking)
{
    const struct room *room = &self->dispatcher.room;
    if (request->estimate <= self->until_reserved)
        return room_choose(room, ROOM_NOW, &request->needs, booking);
    return room_choose_beside(room, &request->needs, booking);
}

static bool can_pass(void *context, const struct job_queue_request *request, bool is_bound)
{
    struct backfill *self = context;
    struct room *room = &self->dispatcher.room;
    if (request->estimate <= self->until_reserved)
        return room_fits(room, ROOM_NOW, &request->needs);
    /* The head waits, so its booking is free to be written on. */
    struct dispatcher_job *head = dispatcher_job_of(job_queue_head(&self->dispatcher.queue));
    return room_may_fit_beside(room, &request->needs) &&
           (is_bound || room_choose_beside(room, &request->needs, &head->booking));
}

static void decide(struct sim *sim)
{
    struct backfill *self = sim->state;
    struct dispatcher *dispatcher = &self->dispatcher;
    const struct dispatcher_job *head = dispatcher_start_in_order(sim);
    if (!head || !room_fits(&dispatcher->room, ROOM_NOW, &dispatcher->queue.root->least.needs))
        return;
    room_watch(&dispatcher->room, &head->entry.request.needs);
    for (int64_t reserved = calendar_seek_fit(&dispatcher->calendar);;) {
        self->until_reserved = reserved - sim->now;
        struct dispatcher_job *job =
            dispatcher_job_of(job_queue_find(&dispatcher->queue, can_pass, self));
        if (!job)
            return;
        choose_nodes(self, &job->entry.request, &job->booking);
        dispatcher_start(sim, job);
        ++*self->backfilled;
        calendar_seek(&dispatcher->calendar, reserved);
        /* The time to read its data may take a job past its estimate. */
        if (!room_fits_watched(&dispatcher->room))
            reserved = calendar_seek_fit(&dispatcher->calendar);
    }
}

static void *create(struct sim *sim)
{
    struct backfill *self = sim_new(sim, struct backfill);
    self->backfilled = sim_counter(sim, "backfilled");
    dispatcher_create(sim, &self->dispatcher, decide);
    return self;
}

SCHEDULER(.name = "backfill", .abilities = CAN_GANG | CAN_BACKFILL,
          .options = {&dispatcher_options}, .create = create, .destroy = dispatcher_destroy,
          .admit = dispatcher_admit, .offer = dispatcher_offer, .next = dispatcher_next,
          .grow = dispatcher_grow)
