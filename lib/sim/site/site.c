#include "sim/site/site.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"

uint32_t site_usual_rack(uint32_t node, uint32_t first, uint32_t racks)
{
    return node >= first ? node % racks : (uint32_t)((((uint64_t)node + 1) * racks - 1) / first);
}

struct site *site_create_empty(uint32_t slots)
{
    struct site *site = mem_new(struct site);
    *site = (struct site){
        .usual = {.slots = slots,
                  .cpus = slots,
                  .idle_w = 100,
                  .busy_w = 250,
                  .sleep_w = 5,
                  .wake = 60 * SECOND,
                  .outlet = 0.05},
        .rack_bandwidth = SITE_RACK_BANDWIDTH,
        .remote_bandwidth = SITE_REMOTE_BANDWIDTH,
        .supply = 15,
        .redline = 25,
    };
    return site;
}

void site_complete(struct site *site)
{
    site->rack_sizes = mem_array(uint32_t, site->rack_count);
    site->heights = mem_array(float, site->count);
    for (uint32_t i = 0; i < site->count; i++) {
        struct site_node *node = site->nodes ? &site->nodes[i] : &site->usual;
        node->slot_w = (node->busy_w - node->idle_w) / node->slots;
        site->slots += node->slots;
        site->most.slots = MAX(site->most.slots, node->slots);
        site->most.cpus = MAX(site->most.cpus, node->cpus);
        site->most.memory = MAX(site->most.memory, node->memory);
    }
    site_install(site, site->count);
}

void site_install(struct site *site, uint32_t count)
{
    site->installed = count;
    memset(site->rack_sizes, 0, site->rack_count * sizeof *site->rack_sizes);
    for (uint32_t i = 0; i < count; i++)
        site->heights[i] = (float)site->rack_sizes[site->rack_of[i]]++ + 0.5F;
    for (uint32_t i = 0; i < site->count; i++)
        site->heights[i] =
            i < count ? site->heights[i] / (float)site->rack_sizes[site->rack_of[i]] : 0;
}

struct site *site_create(uint32_t count, uint32_t first, uint32_t slots, uint32_t racks)
{
    struct site *site = site_create_empty(slots);
    site->count = count;
    site->rack_count = racks;
    site->rack_of = mem_array(uint32_t, count);
    for (uint32_t node = 0; node < count; node++)
        site->rack_of[node] = site_usual_rack(node, first, racks);
    site_complete(site);
    site_install(site, first);
    return site;
}

void site_destroy(struct site *site)
{
    if (!site)
        return;
    for (uint32_t i = 0; site->names && i < site->count; i++)
        free(site->names[i]);
    free(site->names);
    free(site->nodes);
    free(site->rack_of);
    free(site->recirculation);
    free(site->rack_sizes);
    free(site->heights);
    free(site);
}

struct site_name site_name(const struct site *site, uint32_t node)
{
    struct site_name name;
    if (site->names)
        snprintf(name.text, sizeof name.text, "%s", site->names[node]);
    else
        snprintf(name.text, sizeof name.text, "n%u", node);
    return name;
}
