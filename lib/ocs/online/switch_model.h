/* A whole switch: its circuits and their arbiter, a packet switch, or both. Its driver goes from
 * one instant to the next. At each it calls switch_model_deliver(), switch_model_add() for what has
 * come, and switch_model_update(). It must not pass the time that the last of those returned. */
#pragma once

#include "ocs/online/fluid.h"
#include "ocs/online/settings.h"

struct switch_model;

typedef void switch_model_receiver(void *context, struct fluid_transfer *transfer, int64_t now);

/* `settings` are borrowed. `receive` must not call the model. */
struct switch_model *switch_model_create(const struct online_settings *settings, uint32_t ports,
                                         switch_model_receiver *receive, void *context);
void switch_model_destroy(struct switch_model *model);

void switch_model_deliver(struct switch_model *model, int64_t now);

/* The two ports differ. */
void switch_model_add(struct switch_model *model, uint32_t src, uint32_t dst,
                      struct fluid_transfer *transfer, int64_t now);

/* Gives the next instant at which something happens by itself, or NEVER. */
bool switch_model_update(struct switch_model *model, int64_t now, int64_t *next,
                         struct error *error);

struct switch_model_totals {
    uint64_t packet_transfers; /* that were given to the packet switch */
    uint64_t packet_bytes;
    int64_t longest_gap; /* in which a queue had data, and no circuit */
};

struct switch_model_totals switch_model_totals(const struct switch_model *model);
