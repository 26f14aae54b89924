/* Flexible circuits, flexible sequence. A sender asks, and each receiver grants the senders in
 * turn, by itself. A circuit lasts until its queue is empty, or for a day if another sender waits.
 * Only a receiver that changes its sender has a night. */

#include "base/mem.h"
#include "base/tournament.h"
#include "ocs/online/arbiter.h"

struct receiver {
    enum { IDLE, GRANTING, LIT } state;
    uint32_t tuned; /* its sender, or at first itself */
    int64_t lit_at;
};

struct fcft {
    struct arbiter arbiter;
    struct fifo notices;
    struct bitmaps requests; /* by receiver */
    struct receiver *receivers;
    struct tournament alarms; /* when each moves on */
};

static void start(struct arbiter *arbiter)
{
    struct fcft *self = (struct fcft *)arbiter;
    self->requests = bitmaps_create(arbiter->ports);
    self->receivers = mem_array(struct receiver, arbiter->ports);
    self->alarms = tournament_create(arbiter->ports);
    for (uint32_t dst = 0; dst < arbiter->ports; dst++)
        self->receivers[dst].tuned = dst;
}

static void free_fcft(struct arbiter *arbiter)
{
    struct fcft *self = (struct fcft *)arbiter;
    fifo_free(&self->notices);
    bitmaps_free(&self->requests);
    tournament_free(&self->alarms);
    free(self->receivers);
}

/* A receiver sees the end of the data as it comes, with no message. */
static void note(struct arbiter *arbiter, uint32_t src, uint32_t dst, bool has_data, int64_t now)
{
    struct fcft *self = (struct fcft *)arbiter;
    if (has_data) {
        arbiter_post(arbiter, &self->notices, src, dst, true, now);
        return;
    }
    bitmaps_set(&self->requests, dst, src, false);
    self->receivers[dst].state = IDLE;
    tournament_set(&self->alarms, dst, now);
}

/* While nobody else asked, one day has followed another unnoticed. */
static void take_request(struct fcft *self, struct arbiter_notice request, int64_t now)
{
    const struct receiver *receiver = &self->receivers[request.dst];
    int64_t day = optics_day(&self->arbiter.settings->optics);
    bitmaps_set(&self->requests, request.dst, request.src, true);
    if (receiver->state == IDLE)
        tournament_set(&self->alarms, request.dst, now);
    else if (receiver->state == LIT && tournament_key(&self->alarms, request.dst) == NEVER)
        tournament_set(&self->alarms, request.dst,
                       receiver->lit_at + ((now - receiver->lit_at - 1) / day + 1) * day);
}

/* Returns its next alarm. */
static int64_t move_on(struct fcft *self, uint32_t dst, int64_t now)
{
    const struct online_settings *settings = self->arbiter.settings;
    struct receiver *receiver = &self->receivers[dst];
    if (receiver->state == GRANTING) {
        receiver->state = LIT;
        receiver->lit_at = now;
        fluid_open(self->arbiter.circuits, receiver->tuned, dst, now);
        return self->requests.counts[dst] > 1 ? now + optics_day(&settings->optics) : NEVER;
    }
    if (receiver->state == LIT)
        fluid_close(self->arbiter.circuits, receiver->tuned, dst, now);
    if (!self->requests.counts[dst])
        return NEVER;
    uint32_t before = receiver->tuned;
    receiver->tuned = bitmaps_column_after(&self->requests, dst, before);
    receiver->state = GRANTING;
    return now + settings->control_delay + (receiver->tuned != before ? settings->optics.night : 0);
}

static int64_t advance(struct arbiter *arbiter, int64_t now)
{
    struct fcft *self = (struct fcft *)arbiter;
    while (arbiter_next_notice(&self->notices) <= now)
        take_request(self, fifo_pop(&self->notices, struct arbiter_notice), now);
    while (tournament_first_key(&self->alarms) <= now) {
        uint32_t dst = tournament_first(&self->alarms);
        tournament_set(&self->alarms, dst, move_on(self, dst, now));
    }
    return clock_min(tournament_first_key(&self->alarms), arbiter_next_notice(&self->notices));
}

/* A queue that was empty has to ask. */
static bool is_lit(const struct arbiter *arbiter, uint32_t src, uint32_t dst)
{
    return false;
}

const struct arbiter_kind arbiter_fcft = {
    sizeof(struct fcft), start, free_fcft, note, advance, is_lit};
