/* Static circuits, static sequence: every shift of the ports in turn, whatever the traffic. */

#include "ocs/online/arbiter.h"

struct scst {
    struct arbiter arbiter;
    struct bitmaps by_shift; /* the senders that have data for it */
    int64_t lit_day;         /* or -1 */
};

static void start(struct arbiter *arbiter)
{
    struct scst *self = (struct scst *)arbiter;
    self->by_shift = bitmaps_create(arbiter->ports);
    self->lit_day = -1;
}

static void free_scst(struct arbiter *arbiter)
{
    bitmaps_free(&((struct scst *)arbiter)->by_shift);
}

static uint32_t shift_between(const struct arbiter *arbiter, uint32_t src, uint32_t dst)
{
    return (dst + arbiter->ports - src) % arbiter->ports;
}

static void note(struct arbiter *arbiter, uint32_t src, uint32_t dst, bool has_data, int64_t now)
{
    bitmaps_set(&((struct scst *)arbiter)->by_shift, shift_between(arbiter, src, dst), src,
                has_data);
}

/* The days that nobody can use are slept through. */
static int64_t advance(struct arbiter *arbiter, int64_t now)
{
    struct scst *self = (struct scst *)arbiter;
    struct arbiter_moment moment = arbiter_moment_at(arbiter, now);
    uint32_t shift = optics_shift_of(moment.day, arbiter->ports);
    if (self->lit_day != moment.day) {
        fluid_close_all(arbiter->circuits, now);
        self->lit_day = moment.is_light ? moment.day : -1;
        if (moment.is_light)
            FOR_EACH_COLUMN (src, &self->by_shift, shift)
                fluid_open(arbiter->circuits, src, (src + shift) % arbiter->ports, now);
    }
    if (!self->by_shift.total)
        return NEVER;
    uint32_t wanted = bitmaps_row_from(&self->by_shift, shift);
    if (wanted == shift)
        return moment.is_light ? moment.dusk : moment.dawn;
    if (wanted == BITMAPS_NONE)
        wanted = arbiter->ports - 1 + bitmaps_row_from(&self->by_shift, 0);
    const struct optics *optics = &arbiter->settings->optics;
    return moment.dawn + (wanted - shift) * (optics->night + optics_day(optics));
}

static bool is_lit(const struct arbiter *arbiter, uint32_t src, uint32_t dst)
{
    int64_t day = ((const struct scst *)arbiter)->lit_day;
    return day >= 0 && optics_shift_of(day, arbiter->ports) == shift_between(arbiter, src, dst);
}

const struct arbiter_kind arbiter_scst = {
    sizeof(struct scst), start, free_scst, note, advance, is_lit};
