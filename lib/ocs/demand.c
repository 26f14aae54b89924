#include "ocs/demand.h"

#include "base/mem.h"

struct demand *demand_create(uint32_t ports)
{
    struct demand *demand = mem_new(struct demand);
    demand->ports = ports;
    demand->bytes = mem_array(uint64_t, (size_t)ports * ports);
    return demand;
}

void demand_destroy(struct demand *demand)
{
    if (!demand)
        return;
    for (uint32_t port = 0; demand->labels && port < demand->ports; port++)
        free(demand->labels[port]);
    free(demand->labels);
    free(demand->bytes);
    free(demand);
}
