/* A whole switch: its circuits and their arbiter, a packet switch, or both. Its driver goes from
 * one instant to the next. At each it calls exchange_deliver(), exchange_add() for what has come,
 * and exchange_settle(). It must not pass the time that the last of those returned. */
#pragma once

#include "ocs/online/fluid.h"
#include "ocs/online/settings.h"

struct exchange;

typedef void exchange_receiver(void *context, struct parcel *parcel, int64_t now);

/* `settings` are borrowed. `receive` must not call the exchange. */
struct exchange *exchange_create(const struct online_settings *settings, uint32_t ports,
                                 exchange_receiver *receive, void *context);
void exchange_destroy(struct exchange *exchange);

void exchange_deliver(struct exchange *exchange, int64_t now);

/* The two ports differ. */
void exchange_add(struct exchange *exchange, uint32_t src, uint32_t dst, struct parcel *parcel,
                  int64_t now);

/* Gives the next instant at which something happens by itself, or NEVER. */
bool exchange_settle(struct exchange *exchange, int64_t now, int64_t *next, struct error *error);

struct exchange_totals {
    uint64_t packet_parcels; /* that were given to the packet switch */
    uint64_t packet_bytes;
    int64_t longest_gap; /* in which a queue had data, and no circuit */
};

struct exchange_totals exchange_totals(const struct exchange *exchange);
