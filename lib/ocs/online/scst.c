/* The SCST arbiter (static circuits, static sequence): a round robin through the cyclic shifts of
 * the ports, whatever the traffic. */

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

/* Skips the days whose shift has no data. */
static int64_t advance(struct arbiter *arbiter, int64_t now)
{
    struct scst *self = (struct scst *)arbiter;
    struct arbiter_moment moment = arbiter_moment_at(arbiter, now);
    uint32_t shift = optics_shift_of(moment.day, arbiter->ports);
    if (self->connected_day != moment.day) {
        fluid_close_all(arbiter->circuits, now);
        self->connected_day = moment.is_day ? moment.day : -1;
        if (moment.is_day)
            FOR_EACH_COLUMN (src, &self->by_shift, shift)
                fluid_open(arbiter->circuits, src, (src + shift) % arbiter->ports, now);
    }
    if (!self->by_shift.total)
        return NEVER;
    uint32_t wanted = bit_matrix_row_from(&self->by_shift, shift);
    if (wanted == shift)
        return moment.is_day ? moment.day_end : moment.day_start;
    if (wanted == BIT_MATRIX_NONE)
        wanted = arbiter->ports - 1 + bit_matrix_row_from(&self->by_shift, 0);
    const struct optics *optics = &arbiter->settings->optics;
    return moment.day_start + (wanted - shift) * (optics->night + optics_day(optics));
}

static bool is_connected(const struct arbiter *arbiter, uint32_t src, uint32_t dst)
{
    int64_t day = ((const struct scst *)arbiter)->connected_day;
    return day >= 0 && optics_shift_of(day, arbiter->ports) == shift_between(arbiter, src, dst);
}

const struct arbiter_kind arbiter_scst = {sizeof(struct scst), start, free_scst, notify, advance,
                                          is_connected};
