/* What decides the circuits while the traffic comes. Each kind is one file. None does I/O or reads
 * a clock, so that the simulator and the emulator run the same ones. */
#pragma once

#include "base/fifo.h"
#include "ocs/online/bit_matrix.h"
#include "ocs/online/fluid.h"
#include "ocs/online/settings.h"

/* Each kind's state starts with this. */
struct arbiter {
    const struct online_settings *settings;
    uint32_t ports; /* at least 2 */
    struct fluid *circuits;
    struct bit_matrix backlogs; /* for each receiver, the senders that have data for it */
    struct error *error;        /* filled by an advance() that gives ARBITER_FAILED */
};

#define ARBITER_FAILED INT64_C(-1)

struct arbiter_kind {
    size_t size;
    void (*start)(struct arbiter *arbiter);
    void (*free)(struct arbiter *arbiter);

    /* A queue has got data, or has run dry. `backlogs` already says so. */
    void (*notify)(struct arbiter *arbiter, uint32_t src, uint32_t dst, bool has_data, int64_t now);

    /* Opens and closes queues, once all that happens at `now` is noted. Returns when it must be
     * called next, unless something is noted before; or NEVER. */
    int64_t (*advance)(struct arbiter *arbiter, int64_t now);

    /* Whether the circuit is up, so that a queue which has just got data opens. */
    bool (*is_connected)(const struct arbiter *arbiter, uint32_t src, uint32_t dst);
};

extern const struct arbiter_kind arbiter_scst, arbiter_scft, arbiter_fcft, arbiter_planned;

/* A notify on its way over the control network. */
struct arbiter_message {
    int64_t arrives;
    uint16_t src;
    uint16_t dst;
    bool has_data;
};

static inline void arbiter_post(const struct arbiter *arbiter, struct fifo *messages, uint32_t src,
                                uint32_t dst, bool has_data, int64_t now)
{
    struct arbiter_message message = {now + arbiter->settings->control_delay, (uint16_t)src,
                                      (uint16_t)dst, has_data};
    fifo_push(messages, struct arbiter_message, message);
}

static inline int64_t arbiter_next_message(const struct fifo *messages)
{
    return messages->count ? fifo_at(messages, struct arbiter_message, 0).arrives : NEVER;
}

/* Days of one length follow each other from time 0, each after its night. */
struct arbiter_moment {
    int64_t day; /* its number */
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
