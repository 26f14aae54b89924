#include "sim/cluster/cluster.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"

uint32_t cluster_usual_rack(uint32_t node, uint32_t first, uint32_t racks)
{
    return node >= first ? node % racks : (uint32_t)((((uint64_t)node + 1) * racks - 1) / first);
}

struct cluster *cluster_create_empty(uint32_t slots)
{
    struct cluster *cluster = mem_new(struct cluster);
    *cluster = (struct cluster){
        .usual = {.slots = slots,
                  .size.cpus = slots,
                  .idle_w = 100,
                  .busy_w = 250,
                  .sleep_w = 5,
                  .wake = 60 * SECOND,
                  .outlet = 0.05},
        .rack_bandwidth = CLUSTER_RACK_BANDWIDTH,
        .remote_bandwidth = CLUSTER_REMOTE_BANDWIDTH,
        .supply = 15,
        .redline = 25,
    };
    return cluster;
}

void cluster_complete(struct cluster *cluster)
{
    cluster->rack_sizes = mem_array(uint32_t, cluster->rack_count);
    cluster->heights = mem_array(float, cluster->count);
    for (uint32_t i = 0; i < cluster->count; i++) {
        struct cluster_node *node = cluster->nodes ? &cluster->nodes[i] : &cluster->usual;
        node->slot_w = (node->busy_w - node->idle_w) / node->slots;
        cluster->slots += node->slots;
        cluster->most.slots = MAX(cluster->most.slots, node->slots);
        for (enum resource r = 0; r < RESOURCE_COUNT; r++)
            cluster->most.size.of[r] = MAX(cluster->most.size.of[r], node->size.of[r]);
    }
    cluster_install(cluster, cluster->count);
}

void cluster_install(struct cluster *cluster, uint32_t count)
{
    cluster->installed = count;
    memset(cluster->rack_sizes, 0, cluster->rack_count * sizeof *cluster->rack_sizes);
    for (uint32_t i = 0; i < count; i++)
        cluster->heights[i] = (float)cluster->rack_sizes[cluster->rack_of[i]]++ + 0.5F;
    for (uint32_t i = 0; i < cluster->count; i++)
        cluster->heights[i] =
            i < count ? cluster->heights[i] / (float)cluster->rack_sizes[cluster->rack_of[i]] : 0;
}

struct cluster *cluster_create(uint32_t count, uint32_t first, uint32_t slots, uint32_t racks)
{
    struct cluster *cluster = cluster_create_empty(slots);
    cluster->count = count;
    cluster->rack_count = racks;
    cluster->rack_of = mem_array(uint32_t, count);
    for (uint32_t node = 0; node < count; node++)
        cluster->rack_of[node] = cluster_usual_rack(node, first, racks);
    cluster_complete(cluster);
    cluster_install(cluster, first);
    return cluster;
}

void cluster_destroy(struct cluster *cluster)
{
    if (!cluster)
        return;
    for (uint32_t i = 0; cluster->names && i < cluster->count; i++)
        free(cluster->names[i]);
    free(cluster->names);
    free(cluster->nodes);
    free(cluster->rack_of);
    free(cluster->recirculation);
    free(cluster->rack_sizes);
    free(cluster->heights);
    free(cluster);
}

struct cluster_name cluster_name(const struct cluster *cluster, uint32_t node)
{
    struct cluster_name name;
    if (cluster->names)
        snprintf(name.text, sizeof name.text, "%s", cluster->names[node]);
    else
        snprintf(name.text, sizeof name.text, "n%u", node);
    return name;
}
