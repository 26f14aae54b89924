#include "falcon/client/inventory.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/words.h"
#include "net/cpu.h"

bool inventory_find(struct inventory *inventory, bool with_time, struct error *error)
{
    struct amounts *capacity = &inventory->capacity;
    if (!capacity->cpus)
        capacity->cpus = (uint16_t)MIN(cpu_count(), UINT16_MAX);
    if (!capacity->memory_bytes)
        capacity->memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    if (!capacity->time_ns)
        capacity->time_ns = NEVER;
    const char *visible = inventory->has_stated_gpus ? NULL : getenv("CUDA_VISIBLE_DEVICES");
    for (struct span rest = span_of(visible ? visible : ""), id; span_split(&rest, ',', &id);) {
        words_add(&inventory->gpu_ids, id);
        capacity->gpus++;
    }
    return true;
}

void inventory_free(struct inventory *inventory)
{
    buf_free(&inventory->gpu_ids);
}
