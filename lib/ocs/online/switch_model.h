/* The model of a whole switch, which the simulator and the emulator share: circuits with their
 * arbiter, a packet switch, or both. The caller steps from one instant to the next. At each it
 * calls switch_model_deliver(), then switch_model_add() for each arrival, then
 * switch_model_update(). It must not step past the time that the update gave. */
#pragma once

#include "base/fifo.h"
#include "base/histogram.h"
#include "ocs/online/fluid.h"
#include "ocs/online/settings.h"

struct switch_model_totals {
    uint64_t packet_transfers; /* the transfers and bytes that went by packet */
    uint64_t packet_bytes;
    int64_t longest_gap; /* the longest time that a queue had data and no circuit */
};

struct switch_model {
    const struct online_settings *settings;
    struct fluid *packets; /* this or `arbiter` may be NULL */
    struct arbiter *arbiter;
    struct fifo fresh; /* the queues that have got data at this instant */
    struct switch_model_totals totals;
};

/* `settings` must outlive the model. `receive` must not call the model. */
struct switch_model *switch_model_create(const struct online_settings *settings, uint32_t ports,
                                         fluid_receiver *receive, void *context);
void switch_model_destroy(struct switch_model *model);

void switch_model_deliver(struct switch_model *model, int64_t now);

/* Returns whether a transfer of this size belongs on the packet switch. */
bool switch_model_takes_packets(const struct switch_model *model, uint64_t bytes);

/* These queue a transfer between two different ports. The first chooses the switch by its size. */
void switch_model_add(struct switch_model *model, uint32_t src, uint32_t dst,
                      struct fluid_transfer *transfer, int64_t now);
void switch_model_add_to_circuits(struct switch_model *model, uint32_t src, uint32_t dst,
                                  struct fluid_transfer *transfer, int64_t now);

/* Runs the arbiter, and sets `*next` to the time of the model's next event, or NEVER. */
bool switch_model_update(struct switch_model *model, int64_t now, int64_t *next,
                         struct error *error);

struct online_times {
    double mean, p50, p99, max;
};

/* Returns the summary of a histogram of nanoseconds, in seconds. */
static inline struct online_times online_times_of(const struct histogram *times)
{
    return (struct online_times){histogram_mean(times) / SECOND,
                                 clock_seconds((int64_t)histogram_percentile(times, 50)),
                                 clock_seconds((int64_t)histogram_percentile(times, 99)),
                                 clock_seconds((int64_t)histogram_percentile(times, 100))};
}
