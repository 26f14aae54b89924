#include "ocs/online/switch_model.h"

#include <sys/param.h>

#include "base/mem.h"
#include "ocs/online/arbiter.h"

struct ends {
    uint32_t src;
    uint32_t dst;
};

static void notify(struct arbiter *arbiter, uint32_t src, uint32_t dst, bool has_data, int64_t now)
{
    bit_matrix_set(&arbiter->backlogs, dst, src, has_data);
    if (arbiter->kind->notify)
        arbiter->kind->notify(arbiter, src, dst, has_data, now);
}

static void on_drained(void *context, uint32_t src, uint32_t dst, int64_t now)
{
    notify(context, src, dst, false, now);
}

struct switch_model *switch_model_create(const struct online_settings *settings, uint32_t ports,
                                         fluid_receiver *receive, void *context)
{
    static const struct arbiter_kind *const kinds[] = {[ONLINE_SCST] = &arbiter_scst,
                                                       [ONLINE_SCFT] = &arbiter_scft,
                                                       [ONLINE_FCFT] = &arbiter_fcft,
                                                       [ONLINE_PLANNED] = &arbiter_planned};
    const struct optics *optics = &settings->optics;
    const struct arbiter_kind *kind = kinds[settings->algo];
    struct switch_model *model = mem_new(struct switch_model);
    struct fluid_observer observer = {receive, context, .longest_gap = &model->totals.longest_gap};
    model->settings = settings;
    ports = MAX(ports, 2);
    double packet_rate =
        kind ? optics->packet_rate : online_port_rate(settings) / settings->oversubscription;
    if (packet_rate > 0)
        model->packets = fluid_create(FLUID_PACKETS, ports, packet_rate, observer);
    if (!kind)
        return model;
    observer.drained = on_drained;
    observer.arbiter = model->arbiter = mem_alloc(1, kind->size);
    *model->arbiter = (struct arbiter){kind,
                                       settings,
                                       ports,
                                       optics_switches(optics),
                                       fluid_create(FLUID_CIRCUITS, ports, optics->rate, observer),
                                       .backlogs = bit_matrix_create(ports)};
    kind->start(model->arbiter);
    return model;
}

void switch_model_destroy(struct switch_model *model)
{
    if (model->arbiter) {
        model->arbiter->kind->free(model->arbiter);
        fluid_destroy(model->arbiter->circuits);
        bit_matrix_free(&model->arbiter->backlogs);
        fifo_free(&model->arbiter->messages);
        free(model->arbiter);
    }
    fluid_destroy(model->packets);
    fifo_free(&model->fresh);
    free(model);
}

void switch_model_deliver(struct switch_model *model, int64_t now)
{
    if (model->packets)
        fluid_deliver(model->packets, now);
    if (model->arbiter)
        fluid_deliver(model->arbiter->circuits, now);
}

bool switch_model_takes_packets(const struct switch_model *model, uint64_t bytes)
{
    return !model->arbiter || (model->packets && bytes <= model->settings->small);
}

void switch_model_add_to_circuits(struct switch_model *model, uint32_t src, uint32_t dst,
                                  struct fluid_transfer *transfer, int64_t now)
{
    if (fluid_add(model->arbiter->circuits, src, dst, transfer, now)) {
        notify(model->arbiter, src, dst, true, now);
        fifo_push(&model->fresh, struct ends, ((struct ends){src, dst}));
    }
}

void switch_model_add(struct switch_model *model, uint32_t src, uint32_t dst,
                      struct fluid_transfer *transfer, int64_t now)
{
    if (switch_model_takes_packets(model, transfer->bytes)) {
        model->totals.packet_transfers++;
        model->totals.packet_bytes += transfer->bytes;
        fluid_add(model->packets, src, dst, transfer, now);
    } else {
        switch_model_add_to_circuits(model, src, dst, transfer, now);
    }
}

bool switch_model_update(struct switch_model *model, int64_t now, int64_t *next,
                         struct error *error)
{
    struct arbiter *arbiter = model->arbiter;
    *next = model->packets ? fluid_update(model->packets, now) : NEVER;
    if (!arbiter)
        return true;
    arbiter->error = error;
    int64_t deadline = arbiter->kind->advance(arbiter, now);
    while (model->fresh.count) {
        struct ends ends = fifo_pop(&model->fresh, struct ends);
        if (arbiter->kind->lit_on)
            fluid_open(arbiter->circuits, arbiter->kind->lit_on(arbiter, ends.src, ends.dst),
                       ends.src, ends.dst, now);
    }
    *next = clock_min(clock_min(*next, deadline), fluid_update(arbiter->circuits, now));
    return deadline != ARBITER_FAILED;
}
