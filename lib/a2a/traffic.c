#include "a2a/traffic.h"

#include <string.h>

#include "base/mem.h"
#include "fabric/names.h"

void traffic_free(struct traffic *traffic)
{
    free(traffic->counts);
}

struct traffic traffic_copy(const struct traffic *traffic, uint32_t ranks)
{
    struct traffic copy = *traffic;
    if (traffic->counts)
        copy.counts = memcpy(mem_array(uint32_t, ranks * ranks), traffic->counts,
                             ranks * ranks * sizeof *copy.counts);
    return copy;
}

uint32_t *traffic_flows(const struct traffic *traffic, const struct fabric *fabric)
{
    if (traffic_is_uniform(traffic))
        return NULL;
    uint32_t ranks = fabric->rank_count;
    AUTO_FREE uint32_t *computers = names_computers(fabric);
    uint32_t *flows = mem_array(uint32_t, ranks * ranks);
    for (uint32_t from = 0; from < ranks; from++)
        for (uint32_t to = 0; to < ranks; to++)
            if (!traffic->skip_local || from == to || computers[from] != computers[to])
                flows[from * ranks + to] = traffic->counts ? traffic->counts[from * ranks + to] : 1;
    return flows;
}
