/* The SCFT arbiter (static circuits, flexible sequence). At the start of each night, a controller
 * turns every receiver to the next sender that has announced data for it. Several receivers may
 * thus share a sender. If too many queues have data, it runs SCST for as many days as there are
 * ports. */

#include "base/mem.h"
#include "ocs/online/arbiter.h"

struct scft {
    struct arbiter arbiter;
    struct bit_matrix announced; /* `backlogs`, as the controller knows them */
    uint32_t *sender;            /* by receiver; at first the receiver itself */
    int64_t decided_day;
    int64_t fallback_end;  /* the first day after the fallback to SCST */
    int64_t connected_day; /* or -1 */
};

static void start(struct arbiter *arbiter)
{
    struct scft *self = (struct scft *)arbiter;
    self->announced = bit_matrix_create(arbiter->ports);
    self->sender = mem_array(uint32_t, arbiter->ports);
    for (uint32_t dst = 0; dst < arbiter->ports; dst++)
        self->sender[dst] = dst;
    self->decided_day = self->connected_day = -1;
}

static void free_scft(struct arbiter *arbiter)
{
    struct scft *self = (struct scft *)arbiter;
    bit_matrix_free(&self->announced);
    free(self->sender);
}

static uint32_t sender_in_scst(const struct arbiter *arbiter, uint32_t dst, int64_t day)
{
    return (dst + arbiter->ports - optics_shift_of(day, arbiter->ports)) % arbiter->ports;
}

static uint32_t sender_of(const struct scft *self, uint32_t dst, int64_t day)
{
    return day < self->fallback_end ? sender_in_scst(&self->arbiter, dst, day) : self->sender[dst];
}

static void decide(struct scft *self, int64_t day)
{
    const struct arbiter *arbiter = &self->arbiter;
    double queues = (double)arbiter->ports * (arbiter->ports - 1);
    self->decided_day = day;
    if (day < self->fallback_end)
        return;
    if ((double)self->announced.total > arbiter->settings->beta * queues) {
        self->fallback_end = day + arbiter->ports;
        for (uint32_t dst = 0; dst < arbiter->ports; dst++)
            self->sender[dst] = sender_in_scst(arbiter, dst, self->fallback_end - 1);
        return;
    }
    FOR_EACH_ROW (dst, &self->announced)
        self->sender[dst] = bit_matrix_column_after(&self->announced, dst, self->sender[dst]);
}

static int64_t advance(struct arbiter *arbiter, int64_t now)
{
    struct scft *self = (struct scft *)arbiter;
    struct arbiter_moment moment = arbiter_moment_at(arbiter, now);
    while (arbiter_next_message(arbiter) <= now) {
        struct arbiter_message message = fifo_pop(&arbiter->messages, struct arbiter_message);
        bit_matrix_set(&self->announced, message.dst, message.src, message.has_data);
    }
    if (now == moment.day_start - arbiter->settings->optics.night &&
        self->decided_day != moment.day)
        decide(self, moment.day);
    if (self->connected_day != moment.day) {
        fluid_close_all(arbiter->circuits, now);
        self->connected_day = moment.is_day ? moment.day : -1;
        if (moment.is_day)
            FOR_EACH_ROW (dst, &arbiter->backlogs)
                fluid_open(arbiter->circuits, sender_of(self, dst, moment.day), dst, now);
    }
    if (!arbiter->backlogs.total && !self->announced.total && !arbiter->messages.count)
        return NEVER;
    return moment.is_day ? moment.day_end : moment.day_start;
}

static bool is_connected(const struct arbiter *arbiter, uint32_t src, uint32_t dst)
{
    const struct scft *self = (const struct scft *)arbiter;
    return self->connected_day >= 0 && sender_of(self, dst, self->connected_day) == src;
}

const struct arbiter_kind arbiter_scft = {sizeof(struct scft), start,   free_scft,
                                          arbiter_post,        advance, is_connected};
