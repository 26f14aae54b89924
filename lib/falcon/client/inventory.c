#include "falcon/client/inventory.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/words.h"
#include "net/cgroup.h"
#include "net/cpu.h"
#include "net/slurm.h"

/* Slurm's commands wait 10 seconds for the controller, unless the site has changed that. */
#define SLURM_TIMEOUT (30 * SECOND)

bool inventory_set_gpus(void *target, const char *value, struct error *error)
{
    struct inventory *inventory = target;
    inventory->has_stated_gpus = true;
    inventory->gpu_ids.size = 0;
    return visible_gpus_parse(value, &inventory->gpu_ids, error);
}

static uint64_t find_memory(void)
{
    uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    uint64_t cgroup = cgroup_memory_limit("/proc/self");
    uint64_t allocated = slurm_memory_bytes();
    return MIN(MIN(machine, AMOUNTS_MEMORY_MAX), MIN(cgroup, allocated));
}

static void find_gpus(struct inventory *inventory)
{
    AUTO(buf_free) struct buf found = {0};
    inventory->gpu_vendor = visible_gpus_find("", &found);
    if (!inventory->has_stated_gpus) {
        inventory->gpu_ids.size = 0;
        buf_add(&inventory->gpu_ids, buf_span(&found));
    }
    inventory->capacity.gpus = 0;
    for (struct span rest = buf_span(&inventory->gpu_ids), id; words_next(&rest, &id);)
        inventory->capacity.gpus++;
}

bool inventory_find(struct inventory *inventory, bool with_time, struct error *error)
{
    struct amounts *capacity = &inventory->capacity;
    if (!capacity->cpus) {
        unsigned cpus = cpu_count();
        capacity->cpus = (uint16_t)MIN(cpus, UINT16_MAX);
    }
    if (!capacity->memory_bytes)
        capacity->memory_bytes = find_memory();
    find_gpus(inventory);
    if (capacity->time_ns)
        return true;
    int64_t left = with_time ? 0 : NEVER;
    bool is_known = !with_time || slurm_time_left(SLURM_TIMEOUT, &left, error);
    capacity->time_ns = MAX(left, 1); /* 0 would be a time that has not been stated */
    return is_known;
}

void inventory_free(struct inventory *inventory)
{
    buf_free(&inventory->gpu_ids);
}
