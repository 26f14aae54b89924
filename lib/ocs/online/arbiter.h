/* The interface of an arbiter: an online scheduler, which chooses the circuits as traffic arrives.
 * Each kind is one file. None does I/O or reads a clock, so the simulator and the emulator run the
 * same code. */
#pragma once

#include "base/fifo.h"
#include "ocs/online/bit_matrix.h"
#include "ocs/online/fluid.h"
#include "ocs/online/settings.h"

/* The state of each kind of arbiter starts with this struct. */
struct arbiter {
    const struct arbiter_kind *kind;
    const struct online_settings *settings;
    uint32_t ports; /* at least 2 */
    uint32_t switches;
    struct fluid *circuits;
    struct bit_matrix backlogs; /* for each receiver, the senders that have data for it */
    struct fifo messages;       /* see arbiter_post() */
    struct error *error;        /* is set when advance() returns ARBITER_FAILED */
};

#define ARBITER_FAILED INT64_C(-1)

struct arbiter_kind {
    size_t size;
    void (*start)(struct arbiter *arbiter);
    void (*free)(struct arbiter *arbiter);

    /* Reports that a queue has got data or emptied. `backlogs` is already updated. May be NULL. */
    void (*notify)(struct arbiter *arbiter, uint32_t src, uint32_t dst, bool has_data, int64_t now);

    /* Opens and closes queues, after all notifications for `now`. Returns the time at which it must
     * be called again if no notification comes first, or NEVER. */
    int64_t (*advance)(struct arbiter *arbiter, int64_t now);

    /* Returns the switches on which the circuit is lit, so that a queue which has just got data can
     * open. It is NULL if such a queue must always request a circuit anew. */
    fluid_switches (*lit_on)(const struct arbiter *arbiter, uint32_t src, uint32_t dst);
};

extern const struct arbiter_kind arbiter_scst, arbiter_scft, arbiter_fcft, arbiter_planned;

/* A change of a queue's state, on its way over the control network. */
struct arbiter_message {
    int64_t arrives;
    uint16_t src;
    uint16_t dst;
    bool has_data;
};

static inline void arbiter_post(struct arbiter *arbiter, uint32_t src, uint32_t dst, bool has_data,
                                int64_t now)
{
    struct arbiter_message message = {now + arbiter->settings->control_delay, (uint16_t)src,
                                      (uint16_t)dst, has_data};
    fifo_push(&arbiter->messages, struct arbiter_message, message);
}

static inline int64_t arbiter_next_message(const struct arbiter *arbiter)
{
    const struct fifo *messages = &arbiter->messages;
    return messages->count ? fifo_at(messages, struct arbiter_message, 0).arrives : NEVER;
}

/* The place of an instant in a fixed cycle of nights and days, which starts at time 0. */
struct arbiter_moment {
    int64_t day; /* the number of the current or coming day */
    int64_t day_start;
    int64_t day_end;
    bool is_day;
};

static inline struct arbiter_moment arbiter_moment_at(const struct arbiter *arbiter, int64_t now)
{
    const struct optics *optics = &arbiter->settings->optics;
    int64_t period = optics->night + optics_day(optics);
    int64_t day = now / period;
    int64_t day_start = day * period + optics->night;
    return (struct arbiter_moment){day, day_start, (day + 1) * period, now >= day_start};
}

/* Returns whether there is a switch for each shift of SCST, so that none need ever change. */
static inline bool arbiter_has_all_shifts(const struct arbiter *arbiter)
{
    return arbiter->switches >= arbiter->ports - 1;
}

/* Returns the shift of switch `k` on a day of SCST. Each day takes the next shifts in turn. */
static inline uint32_t arbiter_shift_of(const struct arbiter *arbiter, uint32_t k, int64_t day)
{
    uint32_t shifts = arbiter->ports - 1;
    if (shifts < 2)
        return 1;
    uint32_t first = shifts > arbiter->switches ? (uint32_t)(day % shifts) * arbiter->switches : 0;
    return optics_shift_of(first + k, arbiter->ports);
}
