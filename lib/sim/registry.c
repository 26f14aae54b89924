#include "sim/registry.h"

#include <string.h>

#include "base/mem.h"
#include "sim/scheduler.h"

static const struct scheduler **schedulers;
static size_t count;

void registry_add(const struct scheduler *scheduler)
{
    schedulers = mem_grow(schedulers, count, sizeof(const struct scheduler *));
    size_t at = count++;
    for (; at && strcmp(schedulers[at - 1]->name, scheduler->name) > 0; at--)
        schedulers[at] = schedulers[at - 1];
    schedulers[at] = scheduler;
}

const struct scheduler *registry_at(size_t index)
{
    return index < count ? schedulers[index] : NULL;
}

const struct scheduler *registry_find(const char *name, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(schedulers[i]->name, name) == 0)
            return schedulers[i];
    char *names = registry_names(0);
    error_input(error, "there is no scheduler '%s'; there are %s", name, names);
    free(names);
    return NULL;
}

char *registry_names(unsigned abilities)
{
    struct buf names = {0};
    const char *last = NULL;
    for (size_t i = 0; i < count; i++) {
        if ((schedulers[i]->abilities & abilities) != abilities)
            continue;
        if (last)
            buf_printf(&names, "%s%s", names.size ? ", " : "", last);
        last = schedulers[i]->name;
    }
    buf_printf(&names, "%s%s", names.size ? " and " : "", last ? last : "none");
    return buf_text(&names);
}
