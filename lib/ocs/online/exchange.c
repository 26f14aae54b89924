#include "ocs/online/exchange.h"

#include <sys/param.h>

#include "base/mem.h"
#include "ocs/online/arbiter.h"

struct ends {
    uint32_t src;
    uint32_t dst;
};

struct exchange {
    const struct online_settings *settings;
    exchange_receiver *receive;
    void *context;
    struct fluid *packets; /* or NULL, as are the next two */
    const struct arbiter_kind *kind;
    struct arbiter *arbiter;
    struct fifo fresh; /* the queues that have got data at this instant */
    struct exchange_totals totals;
};

static void on_delivered(void *context, struct parcel *parcel, int64_t now)
{
    const struct exchange *exchange = context;
    exchange->receive(exchange->context, parcel, now);
}

static void note(struct exchange *exchange, uint32_t src, uint32_t dst, bool has_data, int64_t now)
{
    bitmaps_set(&exchange->arbiter->backlogs, dst, src, has_data);
    exchange->kind->note(exchange->arbiter, src, dst, has_data, now);
}

static void on_drained(void *context, uint32_t src, uint32_t dst, int64_t now)
{
    note(context, src, dst, false, now);
}

struct exchange *exchange_create(const struct online_settings *settings, uint32_t ports,
                                 exchange_receiver *receive, void *context)
{
    static const struct arbiter_kind *const kinds[] = {[ONLINE_SCST] = &arbiter_scst,
                                                       [ONLINE_SCFT] = &arbiter_scft,
                                                       [ONLINE_FCFT] = &arbiter_fcft,
                                                       [ONLINE_PLANNED] = &arbiter_planned};
    const struct optics *optics = &settings->optics;
    struct exchange *exchange = mem_new(struct exchange);
    *exchange = (struct exchange){settings, receive, context, .kind = kinds[settings->algo]};
    ports = MAX(ports, 2);
    double packet_rate =
        exchange->kind ? optics->packet_rate : optics->rate / settings->oversubscription;
    if (packet_rate > 0)
        exchange->packets = fluid_create(FLUID_PACKETS, ports, packet_rate,
                                         (struct fluid_observer){receive, NULL, context});
    if (!exchange->kind)
        return exchange;
    exchange->arbiter = mem_alloc(1, exchange->kind->size);
    *exchange->arbiter = (struct arbiter){
        .settings = settings,
        .ports = ports,
        .circuits = fluid_create(FLUID_CIRCUITS, ports, optics->rate,
                                 (struct fluid_observer){on_delivered, on_drained, exchange}),
        .backlogs = bitmaps_create(ports)};
    exchange->kind->start(exchange->arbiter);
    return exchange;
}

void exchange_destroy(struct exchange *exchange)
{
    if (!exchange)
        return;
    if (exchange->arbiter) {
        exchange->kind->free(exchange->arbiter);
        fluid_destroy(exchange->arbiter->circuits);
        bitmaps_free(&exchange->arbiter->backlogs);
        free(exchange->arbiter);
    }
    fluid_destroy(exchange->packets);
    fifo_free(&exchange->fresh);
    free(exchange);
}

void exchange_deliver(struct exchange *exchange, int64_t now)
{
    if (exchange->packets)
        fluid_deliver(exchange->packets, now);
    if (exchange->arbiter)
        fluid_deliver(exchange->arbiter->circuits, now);
}

void exchange_add(struct exchange *exchange, uint32_t src, uint32_t dst, struct parcel *parcel,
                  int64_t now)
{
    if (!exchange->arbiter || (exchange->packets && parcel->bytes <= exchange->settings->small)) {
        exchange->totals.packet_parcels++;
        exchange->totals.packet_bytes += parcel->bytes;
        fluid_add(exchange->packets, src, dst, parcel, now);
    } else if (fluid_add(exchange->arbiter->circuits, src, dst, parcel, now)) {
        note(exchange, src, dst, true, now);
        fifo_push(&exchange->fresh, struct ends, ((struct ends){src, dst}));
    }
}

bool exchange_settle(struct exchange *exchange, int64_t now, int64_t *next, struct error *error)
{
    struct arbiter *arbiter = exchange->arbiter;
    *next = exchange->packets ? fluid_settle(exchange->packets, now) : NEVER;
    if (!arbiter)
        return true;
    arbiter->error = error;
    int64_t deadline = exchange->kind->advance(arbiter, now);
    while (exchange->fresh.count) {
        struct ends ends = fifo_pop(&exchange->fresh, struct ends);
        if (exchange->kind->is_lit(arbiter, ends.src, ends.dst))
            fluid_open(arbiter->circuits, ends.src, ends.dst, now);
    }
    *next = clock_min(clock_min(*next, deadline), fluid_settle(arbiter->circuits, now));
    return deadline != ARBITER_FAILED;
}

struct exchange_totals exchange_totals(const struct exchange *exchange)
{
    struct exchange_totals totals = exchange->totals;
    totals.longest_gap = exchange->arbiter ? fluid_longest_gap(exchange->arbiter->circuits) : 0;
    return totals;
}
