#include "sim/roll.h"

#include <string.h>

#include "base/mem.h"

static const struct scheduler **roll;
static size_t count;

void scheduler_enrol(const struct scheduler *scheduler)
{
    roll = mem_grow(roll, count, sizeof(const struct scheduler *));
    size_t at = count++;
    for (; at && strcmp(roll[at - 1]->name, scheduler->name) > 0; at--)
        roll[at] = roll[at - 1];
    roll[at] = scheduler;
}

const struct scheduler *roll_at(size_t index)
{
    return index < count ? roll[index] : NULL;
}

const struct scheduler *roll_find(const char *name, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(roll[i]->name, name) == 0)
            return roll[i];
    char *names = roll_names(0);
    error_input(error, "there is no scheduler '%s'; there are %s", name, names);
    free(names);
    return NULL;
}

char *roll_names(enum scheduler_ability abilities)
{
    struct buf names = {0};
    const char *last = NULL;
    for (size_t i = 0; i < count; i++) {
        if ((roll[i]->abilities & abilities) != abilities)
            continue;
        if (last)
            buf_printf(&names, "%s%s", names.size ? ", " : "", last);
        last = roll[i]->name;
    }
    buf_printf(&names, "%s%s", names.size ? " and " : "", last ? last : "none");
    return buf_text(&names);
}
