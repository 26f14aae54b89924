/* The FCFT arbiter (flexible circuits, flexible sequence). Senders make requests, and each receiver
 * grants them by itself, in round-robin order, on its link to each switch. A circuit lasts until
 * its queue is empty, or for a day if another sender waits. Only a link that changes its sender
 * starts a night. If that darkens the whole switch, the other circuits pause, and so do their days.
 */

#include "base/mem.h"
#include "base/tournament.h"
#include "ocs/online/arbiter.h"

enum link_state {
    LINK_IDLE,
    LINK_GRANTING, /* until its grant has arrived, and any night of its own has passed */
    LINK_CONNECTED,
    LINK_DUE,       /* it will darken its switch when the grant has arrived */
    LINK_DARKENING, /* it keeps its switch dark */
    LINK_PAUSED,    /* it waits for the switch to be lit */
};

/* A receiver's link to one switch. Its number is the receiver's times the switches, plus `k`. */
struct link {
    enum link_state state;
    uint32_t dst;
    uint32_t k;
    uint32_t sender;      /* the current or last one; at first the receiver itself */
    int64_t connected_at; /* later by the time for which it was paused */
    int64_t paused_at;
};

struct fcft {
    struct arbiter arbiter;
    struct bit_matrix requests; /* by receiver */
    struct link *links;
    uint32_t *last_turn;      /* by receiver: the sender whose turn came last */
    struct tournament timers; /* for each link, the time of its next step */
    int64_t day;

    uint32_t darkening[OPTICS_SWITCHES_MAX]; /* by switch: its links in that state */
    fluid_switches dark;
    fluid_switches
        due_dark; /* what `dark` becomes, once all links have taken this instant's steps */
};

static void start(struct arbiter *arbiter)
{
    struct fcft *self = (struct fcft *)arbiter;
    uint32_t count = arbiter->ports * arbiter->switches;
    self->requests = bit_matrix_create(arbiter->ports);
    self->links = mem_array(struct link, count);
    self->last_turn = mem_array(uint32_t, arbiter->ports);
    self->timers = tournament_create(count);
    self->day = optics_day(&arbiter->settings->optics);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t dst = i / arbiter->switches;
        self->links[i] = (struct link){.dst = dst, .k = i % arbiter->switches, .sender = dst};
        self->last_turn[dst] = dst;
    }
}

static void free_fcft(struct arbiter *arbiter)
{
    struct fcft *self = (struct fcft *)arbiter;
    bit_matrix_free(&self->requests);
    tournament_free(&self->timers);
    free(self->links);
    free(self->last_turn);
}

#define FOR_EACH_LINK(link, self, dst)                                                             \
    for (struct link * (link) = &(self)->links[(size_t)(dst) * (self)->arbiter.switches],          \
                       *end = (link) + (self)->arbiter.switches;                                   \
         (link) < end; (link)++)

static void set_timer(struct fcft *self, const struct link *link, int64_t time)
{
    tournament_set(&self->timers, (uint32_t)(link - self->links), time);
}

/* Returns the first end of one of the link's days that is after `time`. */
static int64_t day_end_after(const struct fcft *self, const struct link *link, int64_t time)
{
    return link->connected_at + ((time - link->connected_at) / self->day + 1) * self->day;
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
    FOR_EACH_LINK (link, self, dst) {
        if (link->sender == src && (link->state == LINK_CONNECTED || link->state == LINK_PAUSED)) {
            link->state = LINK_IDLE;
            set_timer(self, link, now);
        }
    }
}

/* A connected link has no timer while no other sender waits. So the first rival request sets one,
 * for the end of the current day. */
static void take_request(struct fcft *self, struct arbiter_message request, int64_t now)
{
    bit_matrix_set(&self->requests, request.dst, request.src, true);
    FOR_EACH_LINK (link, self, request.dst) {
        if (link->state == LINK_IDLE)
            set_timer(self, link, now);
        else if (link->state == LINK_CONNECTED &&
                 tournament_key(&self->timers, (uint32_t)(link - self->links)) == NEVER)
            set_timer(self, link, day_end_after(self, link, now - 1));
    }
}

static uint32_t count_other_links(const struct fcft *self, const struct link *own, uint32_t sender)
{
    uint32_t count = 0;
    FOR_EACH_LINK (link, self, own->dst)
        count += link != own && link->sender == sender;
    return count;
}

/* Chooses for a receiver that has several links. Returns the next sender in turn, of those that
 * have the fewest of its other links. If there are links enough for all, one of those that has this
 * link already keeps it. */
static uint32_t balance_links(struct fcft *self, const struct link *link)
{
    uint32_t asking = self->requests.counts[link->dst];
    uint32_t *last_turn = &self->last_turn[link->dst];
    uint32_t chosen = *last_turn, fewest = UINT32_MAX;
    for (uint32_t i = 0, sender = *last_turn; i < asking && fewest; i++) {
        sender = bit_matrix_column_after(&self->requests, link->dst, sender);
        uint32_t count = count_other_links(self, link, sender);
        chosen = count < fewest ? sender : chosen;
        fewest = count < fewest ? count : fewest;
    }
    if (asking <= self->arbiter.switches &&
        bit_matrix_has(&self->requests, link->dst, link->sender) &&
        count_other_links(self, link, link->sender) == fewest)
        return link->sender;
    if (!fewest)
        *last_turn = chosen;
    return chosen;
}

/* Ends the link's circuit, if it has one, and grants the next. Returns the time of its next step,
 * as the next two functions do. */
static inline int64_t grant(struct fcft *self, struct link *link, int64_t now)
{
    const struct online_settings *settings = self->arbiter.settings;
    if (!self->requests.counts[link->dst]) {
        link->state = LINK_IDLE;
        return NEVER;
    }
    uint32_t before = link->sender;
    link->sender = self->arbiter.switches > 1
                       ? balance_links(self, link)
                       : bit_matrix_column_after(&self->requests, link->dst, before);
    if (link->state == LINK_CONNECTED && link->sender == before)
        return self->requests.counts[link->dst] > 1 ? now + self->day : NEVER;
    if (link->state == LINK_CONNECTED)
        fluid_close(self->arbiter.circuits, fluid_switch(link->k), before, link->dst, now);
    int64_t night = link->sender != before ? settings->optics.night : 0;
    link->state = night && !optics_keeps_lit(&settings->optics) ? LINK_DUE : LINK_GRANTING;
    return now + settings->control_delay + (link->state == LINK_DUE ? 0 : night);
}

/* Starts a granted circuit, unless other switches have emptied its queue meanwhile. */
static int64_t connect_link(struct fcft *self, struct link *link, int64_t now)
{
    if (self->arbiter.switches > 1 && !bit_matrix_has(&self->requests, link->dst, link->sender))
        return grant(self, link, now);
    link->connected_at = link->paused_at = now;
    link->state = (self->dark & fluid_switch(link->k)) ? LINK_PAUSED : LINK_CONNECTED;
    if (link->state == LINK_PAUSED)
        return NEVER;
    fluid_open(self->arbiter.circuits, fluid_switch(link->k), link->sender, link->dst, now);
    return self->requests.counts[link->dst] > 1 ? now + self->day : NEVER;
}

static int64_t step_link(struct fcft *self, struct link *link, int64_t now)
{
    if (link->state == LINK_DUE) {
        link->state = LINK_DARKENING;
        self->darkening[link->k]++;
        self->due_dark |= fluid_switch(link->k);
        return now + self->arbiter.settings->optics.night;
    }
    if (link->state == LINK_DARKENING && --self->darkening[link->k] == 0)
        self->due_dark &= ~fluid_switch(link->k);
    return link->state == LINK_GRANTING || link->state == LINK_DARKENING
               ? connect_link(self, link, now)
               : grant(self, link, now);
}

/* Pauses the circuits of a switch that goes dark, or resumes those of one that is lit again. */
static void toggle_switch(struct fcft *self, uint32_t k, int64_t now)
{
    const struct arbiter *arbiter = &self->arbiter;
    self->dark ^= fluid_switch(k);
    for (uint32_t dst = 0; dst < arbiter->ports; dst++) {
        struct link *link = &self->links[dst * arbiter->switches + k];
        if (link->state == LINK_CONNECTED) {
            link->state = LINK_PAUSED;
            link->paused_at = now;
            fluid_close(arbiter->circuits, fluid_switch(k), link->sender, dst, now);
            set_timer(self, link, NEVER);
        } else if (link->state == LINK_PAUSED) {
            link->state = LINK_CONNECTED;
            link->connected_at += now - link->paused_at;
            fluid_open(arbiter->circuits, fluid_switch(k), link->sender, dst, now);
            if (self->requests.counts[dst] > 1)
                set_timer(self, link, day_end_after(self, link, now));
        }
    }
}

static int64_t advance(struct arbiter *arbiter, int64_t now)
{
    struct fcft *self = (struct fcft *)arbiter;
    while (arbiter_next_message(arbiter) <= now)
        take_request(self, fifo_pop(&arbiter->messages, struct arbiter_message), now);
    while (tournament_first_key(&self->timers) <= now) {
        uint32_t number = tournament_first(&self->timers);
        tournament_set(&self->timers, number, step_link(self, &self->links[number], now));
    }
    while (self->dark != self->due_dark)
        toggle_switch(self, (uint32_t)__builtin_ctzll(self->dark ^ self->due_dark), now);
    return clock_min(tournament_first_key(&self->timers), arbiter_next_message(arbiter));
}

const struct arbiter_kind arbiter_fcft = {sizeof(struct fcft), start, free_fcft, notify, advance,
                                          .lit_on = NULL};
