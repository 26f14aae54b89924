/* The SCST arbiter (static circuits, static sequence): a round robin through the cyclic shifts of
 * the ports, whatever the traffic. Several switches take consecutive shifts. */

#include "ocs/online/arbiter.h"

struct scst {
    struct arbiter arbiter;
    struct bit_matrix by_shift; /* for each shift, the senders that have data */
    int64_t connected_day;      /* or -1 */
};

static void start(struct arbiter *arbiter)
{
    struct scst *self = (struct scst *)arbiter;
    self->by_shift = bit_matrix_create(arbiter->ports);
    self->connected_day = -1;
}

static void free_scst(struct arbiter *arbiter)
{
    bit_matrix_free(&((struct scst *)arbiter)->by_shift);
}

static uint32_t shift_between(const struct arbiter *arbiter, uint32_t src, uint32_t dst)
{
    return (dst + arbiter->ports - src) % arbiter->ports;
}

static void notify(struct arbiter *arbiter, uint32_t src, uint32_t dst, bool has_data, int64_t now)
{
    bit_matrix_set(&((struct scst *)arbiter)->by_shift, shift_between(arbiter, src, dst), src,
                   has_data);
}

/* If the shifts never change, the first day never ends. */
static struct arbiter_moment moment_at(const struct arbiter *arbiter, int64_t now)
{
    int64_t night = arbiter->settings->optics.night;
    return arbiter_has_all_shifts(arbiter) ? (struct arbiter_moment){0, night, NEVER, now >= night}
                                           : arbiter_moment_at(arbiter, now);
}

static void connect_day(struct scst *self, int64_t day, int64_t now)
{
    const struct arbiter *arbiter = &self->arbiter;
    for (uint32_t k = 0; k < arbiter->switches; k++) {
        uint32_t shift = arbiter_shift_of(arbiter, k, day);
        FOR_EACH_COLUMN (src, &self->by_shift, shift)
            fluid_open(arbiter->circuits, fluid_switch(k), src, (src + shift) % arbiter->ports,
                       now);
    }
}

/* Skips the days whose shifts have no data. */
static int64_t advance(struct arbiter *arbiter, int64_t now)
{
    struct scst *self = (struct scst *)arbiter;
    struct arbiter_moment moment = moment_at(arbiter, now);
    if (self->connected_day != moment.day) {
        fluid_close_all(arbiter->circuits, FLUID_ALL_SWITCHES, now);
        self->connected_day = moment.is_day ? moment.day : -1;
        if (moment.is_day)
            connect_day(self, moment.day, now);
    }
    if (!self->by_shift.total)
        return NEVER;
    uint32_t shift = arbiter_shift_of(arbiter, 0, moment.day);
    uint32_t wanted = bit_matrix_row_from(&self->by_shift, shift);
    if (wanted == BIT_MATRIX_NONE)
        wanted = arbiter->ports - 1 + bit_matrix_row_from(&self->by_shift, 0);
    if (wanted - shift < arbiter->switches)
        return moment.is_day ? moment.day_end : moment.day_start;
    const struct optics *optics = &arbiter->settings->optics;
    uint32_t days_ahead = (wanted - shift) / arbiter->switches;
    return moment.day_start + days_ahead * (optics->night + optics_day(optics));
}

static fluid_switches lit_on(const struct arbiter *arbiter, uint32_t src, uint32_t dst)
{
    int64_t day = ((const struct scst *)arbiter)->connected_day;
    fluid_switches lit = 0;
    for (uint32_t k = 0; day >= 0 && k < arbiter->switches; k++)
        if (arbiter_shift_of(arbiter, k, day) == shift_between(arbiter, src, dst))
            lit |= fluid_switch(k);
    return lit;
}

const struct arbiter_kind arbiter_scst = {
    sizeof(struct scst), start, free_scst, notify, advance, lit_on};
