#include "ocs/flows.h"

#include "base/mem.h"

void flows_destroy(struct flows *flows)
{
    if (!flows)
        return;
    for (uint32_t port = 0; flows->labels && port < flows->ports; port++)
        free(flows->labels[port]);
    intern_free(&flows->ids.texts);
    free(flows->ids.of_flow);
    intern_free(&flows->coflows.names);
    free(flows->coflows.of_flow);
    free(flows->labels);
    free(flows->after);
    free(flows->each);
    free(flows);
}

static uint32_t count_after(const struct flows *flows)
{
    if (!flows->count)
        return 0;
    const struct flow *last = &flows->each[flows->count - 1];
    return last->first_after + last->after_count;
}

uint32_t flows_add(struct flows *flows, struct flow flow)
{
    flow.first_after = count_after(flows);
    flow.after_count = 0;
    *mem_append(flows->each, flows->count) = flow;
    return flows->count - 1;
}

void flows_add_after(struct flows *flows, uint32_t index)
{
    uint32_t count = count_after(flows);
    flows->after = mem_grow(flows->after, count, sizeof *flows->after);
    flows->after[count] = index;
    flows->each[flows->count - 1].after_count++;
}

bool flows_has_id(const struct flows *flows, uint32_t index)
{
    return flows->ids.of_flow && flows->ids.of_flow[index] != INTERN_ABSENT;
}

void flows_join_coflow(struct flows *flows, uint32_t coflow)
{
    struct flow_coflows *coflows = &flows->coflows;
    while (coflows->covered < flows->count)
        *mem_append(coflows->of_flow, coflows->covered) = INTERN_ABSENT;
    coflows->of_flow[flows->count - 1] = coflow;
}
