#include "sim/registry.h"

#include <string.h>

#include "base/mem.h"
#include "base/strmap.h"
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
    AUTO_FREE char *names = registry_names(NULL, NULL);
    error_input(error, "there is no scheduler '%s'; there are %s", name, names);
    return NULL;
}

char *registry_names(registry_filter *filter, const void *context)
{
    struct buf names = {0};
    const char *last = NULL;
    for (size_t i = 0; i < count; i++) {
        if (filter && !filter(schedulers[i], context))
            continue;
        if (last)
            buf_printf(&names, "%s%s", names.size ? ", " : "", last);
        last = schedulers[i]->name;
    }
    buf_printf(&names, "%s%s", names.size ? " and " : "", last ? last : "none");
    return buf_text(&names);
}

bool registry_has_option(const struct scheduler *scheduler, const void *context)
{
    struct scenario scenario = {.scheduler = scheduler};
    for (struct scenario_cursor at = {.scenario = &scenario}; scenario_next_option(&at);)
        if (strcmp(at.option->name, context) == 0)
            return true;
    return false;
}

const struct sim_option **registry_options(void)
{
    const struct sim_option **all = NULL;
    AUTO(strmap_free) struct strmap names = {0};
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++) {
        struct scenario scenario = {.scheduler = schedulers[i]};
        for (struct scenario_cursor at = {.scenario = &scenario}; scenario_next_option(&at);) {
            all = mem_resize(all, found + 2, sizeof(const struct sim_option *));
            if (*strmap_add(&names, span_of(at.option->name), found) == found)
                all[found++] = at.option;
            all[found] = NULL;
        }
    }
    return all;
}
