#include "unmatched.h"

#include "cli/program.h"

static bool counter_is(const json_t *figures, const char *name, uint64_t count)
{
    const json_t *counter = json_object_get(json_object_get(figures, "counters"), name);
    return counter && (uint64_t)json_integer_value(counter) == count;
}

void unmatched_warn(const struct scenario *scenario, const char *name, const json_t *figures,
                    uint64_t tasks)
{
    if (tasks && scenario->usage && counter_is(figures, "without_usage", tasks))
        program_warn("%s: --usage has a distribution for none of its tasks", name);
    if (tasks && counter_is(figures, "with_utility", 0))
        program_warn("%s: --utilities names none of its users", name);
}
