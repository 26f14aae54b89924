/* The SCFT arbiter (static circuits, flexible sequence). At the start of each night, a controller
 * turns every receiver to the next senders that have announced data for it, one for each switch.
 * Several receivers may thus share a sender. If too many queues have data, it runs SCST for as many
 * days as there are ports. */

#include "base/mem.h"
#include "ocs/online/arbiter.h"

/* A receiver's link to one switch. */
struct link {
    uint32_t sender;     /* at first the receiver itself */
    int64_t changed_day; /* the last day for which it changed, or -1 */
};

struct scft {
    struct arbiter arbiter;
    struct bit_matrix announced; /* `backlogs`, as the controller knows them */
    struct link *links;          /* by receiver, and then by switch */
    uint32_t *last_turn;         /* by receiver: the sender whose turn came last */
    int64_t decided_day;
    fluid_switches darkened; /* the switches that are wholly dark in that day's night */
    int64_t fallback_start;
    int64_t fallback_end;         /* the first day after the fallback to SCST */
    struct arbiter_moment moment; /* of the last advance() */
    int64_t connected_day;        /* or -1 */
};

static struct link *links_of(const struct scft *self, uint32_t dst)
{
    return &self->links[(size_t)dst * self->arbiter.switches];
}

static void start(struct arbiter *arbiter)
{
    struct scft *self = (struct scft *)arbiter;
    self->announced = bit_matrix_create(arbiter->ports);
    self->links = mem_array(struct link, (size_t)arbiter->ports * arbiter->switches);
    self->last_turn = mem_array(uint32_t, arbiter->ports);
    for (uint32_t dst = 0; dst < arbiter->ports; dst++) {
        self->last_turn[dst] = dst;
        for (uint32_t k = 0; k < arbiter->switches; k++)
            links_of(self, dst)[k] = (struct link){dst, -1};
    }
    self->decided_day = self->connected_day = -1;
}

static void free_scft(struct arbiter *arbiter)
{
    struct scft *self = (struct scft *)arbiter;
    bit_matrix_free(&self->announced);
    free(self->links);
    free(self->last_turn);
}

static uint32_t sender_in_scst(const struct arbiter *arbiter, uint32_t k, uint32_t dst, int64_t day)
{
    return (dst + arbiter->ports - arbiter_shift_of(arbiter, k, day)) % arbiter->ports;
}

static uint32_t sender_of(const struct scft *self, uint32_t k, uint32_t dst, int64_t day)
{
    return day < self->fallback_end ? sender_in_scst(&self->arbiter, k, dst, day)
                                    : links_of(self, dst)[k].sender;
}

/* Returns whether SCST moves every circuit before this day. */
static bool is_shifting(const struct scft *self, int64_t day)
{
    return day > self->fallback_start && day < self->fallback_end &&
           !arbiter_has_all_shifts(&self->arbiter);
}

static inline void change_link(struct scft *self, uint32_t k, uint32_t dst, uint32_t sender,
                               int64_t now)
{
    struct link *link = &links_of(self, dst)[k];
    if (link->sender == sender)
        return;
    if (optics_keeps_lit(&self->arbiter.settings->optics))
        fluid_close(self->arbiter.circuits, fluid_switch(k), link->sender, dst, now);
    else
        self->darkened |= fluid_switch(k);
    *link = (struct link){sender, self->decided_day};
}

/* Gives a receiver's next senders their turn. One that is on a switch already stays there. */
static void turn_receiver(struct scft *self, uint32_t dst, int64_t now)
{
    const struct link *links = links_of(self, dst);
    uint32_t switches = self->arbiter.switches;
    if (switches == 1) {
        self->last_turn[dst] = bit_matrix_column_after(&self->announced, dst, links->sender);
        change_link(self, 0, dst, self->last_turn[dst], now);
        return;
    }
    uint32_t newcomers[OPTICS_SWITCHES_MAX];
    uint32_t count = 0;
    fluid_switches kept = 0;
    for (uint32_t turn = 0; turn < switches; turn++) {
        uint32_t sender = bit_matrix_column_after(&self->announced, dst, self->last_turn[dst]);
        uint32_t k = 0;
        while (k < switches && (links[k].sender != sender || (kept & fluid_switch(k))))
            k++;
        if (k < switches)
            kept |= fluid_switch(k);
        else
            newcomers[count++] = sender;
        self->last_turn[dst] = sender;
    }
    for (uint32_t k = 0, next = 0; next < count; k++)
        if (!(kept & fluid_switch(k)))
            change_link(self, k, dst, newcomers[next++], now);
}

/* The links are left as the fallback's last day will leave them. */
static void fall_back(struct scft *self, int64_t day, int64_t now)
{
    const struct arbiter *arbiter = &self->arbiter;
    self->fallback_start = day;
    self->fallback_end = day + arbiter->ports;
    for (uint32_t dst = 0; dst < arbiter->ports; dst++) {
        for (uint32_t k = 0; k < arbiter->switches; k++) {
            change_link(self, k, dst, sender_in_scst(arbiter, k, dst, day), now);
            self->last_turn[dst] = links_of(self, dst)[k].sender =
                sender_in_scst(arbiter, k, dst, self->fallback_end - 1);
        }
    }
}

static void decide(struct scft *self, int64_t day, int64_t now)
{
    const struct arbiter *arbiter = &self->arbiter;
    double queues = (double)arbiter->ports * (arbiter->ports - 1);
    self->decided_day = day;
    self->darkened = 0;
    if (day < self->fallback_end)
        self->darkened = is_shifting(self, day) ? FLUID_ALL_SWITCHES : 0;
    else if ((double)self->announced.total > arbiter->settings->beta * queues)
        fall_back(self, day, now);
    else
        FOR_EACH_ROW (dst, &self->announced)
            turn_receiver(self, dst, now);
    if (self->darkened)
        fluid_close_all(arbiter->circuits, self->darkened, now);
}

static int64_t advance(struct arbiter *arbiter, int64_t now)
{
    struct scft *self = (struct scft *)arbiter;
    struct arbiter_moment moment = self->moment = arbiter_moment_at(arbiter, now);
    while (arbiter_next_message(arbiter) <= now) {
        struct arbiter_message message = fifo_pop(&arbiter->messages, struct arbiter_message);
        bit_matrix_set(&self->announced, message.dst, message.src, message.has_data);
    }
    if (now == moment.day_start - arbiter->settings->optics.night &&
        self->decided_day != moment.day)
        decide(self, moment.day, now);
    if (moment.is_day && self->connected_day != moment.day) {
        self->connected_day = moment.day;
        for (uint32_t k = 0; k < arbiter->switches; k++)
            FOR_EACH_ROW (dst, &arbiter->backlogs)
                fluid_open(arbiter->circuits, fluid_switch(k), sender_of(self, k, dst, moment.day),
                           dst, now);
    }
    if (!arbiter->backlogs.total && !self->announced.total && !arbiter->messages.count)
        return NEVER;
    return moment.is_day ? moment.day_end : moment.day_start;
}

static bool is_dark(const struct scft *self, uint32_t k, uint32_t dst)
{
    int64_t day = self->moment.day;
    return !self->moment.is_day &&
           (is_shifting(self, day) || links_of(self, dst)[k].changed_day == day ||
            (self->decided_day == day && (self->darkened & fluid_switch(k))));
}

static fluid_switches lit_on(const struct arbiter *arbiter, uint32_t src, uint32_t dst)
{
    const struct scft *self = (const struct scft *)arbiter;
    fluid_switches lit = 0;
    for (uint32_t k = 0; k < arbiter->switches; k++)
        if (sender_of(self, k, dst, self->moment.day) == src && !is_dark(self, k, dst))
            lit |= fluid_switch(k);
    return lit;
}

const struct arbiter_kind arbiter_scft = {sizeof(struct scft), start,   free_scft,
                                          arbiter_post,        advance, lit_on};
