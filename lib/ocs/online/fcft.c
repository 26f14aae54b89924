/* The FCFT arbiter (flexible circuits, flexible sequence). Senders make requests, and each receiver
 * grants them by itself, in round-robin order. A circuit lasts until its queue is empty, or for a
 * day if another sender waits. Only a receiver that changes its sender has a night. */

#include "base/mem.h"
#include "base/tournament.h"
#include "ocs/online/arbiter.h"

struct receiver {
    enum { IDLE, GRANTING, CONNECTED } state;
    uint32_t sender; /* the current or last one; at first the receiver itself */
    int64_t connected_at;
};

struct fcft {
    struct arbiter arbiter;
    struct bit_matrix requests; /* by receiver */
    struct receiver *receivers;
    struct tournament timers; /* for each receiver, the time of its next step */
};

static void start(struct arbiter *arbiter)
{
    struct fcft *self = (struct fcft *)arbiter;
    self->requests = bit_matrix_create(arbiter->ports);
    self->receivers = mem_array(struct receiver, arbiter->ports);
    self->timers = tournament_create(arbiter->ports);
    for (uint32_t dst = 0; dst < arbiter->ports; dst++)
        self->receivers[dst].sender = dst;
}

static void free_fcft(struct arbiter *arbiter)
{
    struct fcft *self = (struct fcft *)arbiter;
    bit_matrix_free(&self->requests);
    tournament_free(&self->timers);
    free(self->receivers);
}

/* A request takes a message. An empty queue takes none, since the receiver sees the data end. */
static void notify(struct arbiter *arbiter, uint32_t src, uint32_t dst, bool has_data, int64_t now)
{
    struct fcft *self = (struct fcft *)arbiter;
    if (has_data) {
        arbiter_post(arbiter, src, dst, true, now);
        return;
    }
    bit_matrix_set(&self->requests, dst, src, false);
    self->receivers[dst].state = IDLE;
    tournament_set(&self->timers, dst, now);
}

/* A connected receiver has no timer while no other sender waits. So the first rival request sets
 * one, for the end of the current day. */
static void take_request(struct fcft *self, struct arbiter_message request, int64_t now)
{
    const struct receiver *receiver = &self->receivers[request.dst];
    int64_t day = optics_day(&self->arbiter.settings->optics);
    bit_matrix_set(&self->requests, request.dst, request.src, true);
    if (receiver->state == IDLE)
        tournament_set(&self->timers, request.dst, now);
    else if (receiver->state == CONNECTED && tournament_key(&self->timers, request.dst) == NEVER)
        tournament_set(&self->timers, request.dst,
                       receiver->connected_at +
                           ((now - receiver->connected_at - 1) / day + 1) * day);
}

/* Starts a granted circuit, or else ends the current one and grants the next. Returns the time of
 * the receiver's next step. */
static int64_t step_receiver(struct fcft *self, uint32_t dst, int64_t now)
{
    const struct online_settings *settings = self->arbiter.settings;
    struct receiver *receiver = &self->receivers[dst];
    if (receiver->state == GRANTING) {
        receiver->state = CONNECTED;
        receiver->connected_at = now;
        fluid_open(self->arbiter.circuits, receiver->sender, dst, now);
        return self->requests.counts[dst] > 1 ? now + optics_day(&settings->optics) : NEVER;
    }
    if (receiver->state == CONNECTED)
        fluid_close(self->arbiter.circuits, receiver->sender, dst, now);
    if (!self->requests.counts[dst])
        return NEVER;
    uint32_t before = receiver->sender;
    receiver->sender = bit_matrix_column_after(&self->requests, dst, before);
    receiver->state = GRANTING;
    return now + settings->control_delay +
           (receiver->sender != before ? settings->optics.night : 0);
}

static int64_t advance(struct arbiter *arbiter, int64_t now)
{
    struct fcft *self = (struct fcft *)arbiter;
    while (arbiter_next_message(arbiter) <= now)
        take_request(self, fifo_pop(&arbiter->messages, struct arbiter_message), now);
    while (tournament_first_key(&self->timers) <= now) {
        uint32_t dst = tournament_first(&self->timers);
        tournament_set(&self->timers, dst, step_receiver(self, dst, now));
    }
    return clock_min(tournament_first_key(&self->timers), arbiter_next_message(arbiter));
}

const struct arbiter_kind arbiter_fcft = {sizeof(struct fcft), start, free_fcft, notify, advance,
                                          .is_connected = NULL};
