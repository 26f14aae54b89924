#include "ocs/demand.h"

#include "base/mem.h"
#include "base/strmap.h"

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

/* Fills `ports` with the port of each label. Returns false if one is unknown or repeated. */
static bool find_labels(const struct demand *demand, char *const *labels, uint32_t *ports)
{
    AUTO(strmap_free) struct strmap unused = {0};
    for (uint32_t port = 0; port < demand->ports; port++)
        strmap_add(&unused, span_of(demand->labels[port]), port);
    for (uint32_t i = 0; i < demand->ports; i++) {
        uint32_t *port = strmap_get(&unused, span_of(labels[i]));
        if (!port || *port == UINT32_MAX)
            return false;
        ports[i] = *port;
        *port = UINT32_MAX;
    }
    return true;
}

void demand_reorder(struct demand *demand, char *const *labels, uint32_t count)
{
    AUTO_FREE uint32_t *ports = mem_array(uint32_t, count);
    if (labels && demand->labels && count == demand->ports && find_labels(demand, labels, ports)) {
        struct demand old = *demand;
        demand->bytes = mem_array(uint64_t, (size_t)count * count);
        demand->labels = mem_array(char *, count);
        for (uint32_t i = 0; i < count; i++) {
            demand->labels[i] = old.labels[ports[i]];
            for (uint32_t j = 0; j < count; j++)
                *demand_at(demand, i, j) = *demand_at(&old, ports[i], ports[j]);
        }
        free(old.labels);
        free(old.bytes);
    }
}
