#include "sim/scenario.h"

#include "base/mem.h"
#include "trace/gen/distribution.h"

struct scenario scenario_settled(const struct scenario *asked)
{
    struct scenario scenario = *asked;
    const struct cluster *cluster = asked->cluster;
    scenario.nodes = cluster ? cluster->count : asked->nodes ?: SCENARIO_NODES;
    scenario.slots = cluster ? cluster->most.slots : asked->slots;
    scenario.racks = cluster ? cluster->rack_count : asked->racks;
    scenario.rack_bandwidth = asked->rack_bandwidth
                                  ?: cluster ? cluster->rack_bandwidth
                                             : CLUSTER_RACK_BANDWIDTH;
    scenario.remote_bandwidth = asked->remote_bandwidth
                                    ?: cluster ? cluster->remote_bandwidth
                                               : CLUSTER_REMOTE_BANDWIDTH;
    return scenario;
}

struct scenario_files scenario_files(const struct scenario *scenario)
{
    const char *const given[] = {distribution_path(scenario->storage), scenario->cluster_path,
                                 scenario->utilities, scenario->usage};
    struct scenario_files files = {0};
    for (size_t i = 0, count = 0; i < ARRAY_LENGTH(given); i++)
        if (given[i])
            files.paths[count++] = given[i];
    return files;
}
