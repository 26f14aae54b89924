/* Lines of an option's name and its values, as a sweep takes them. The last scenario of a grid that
 * is accepted either runs or is refused. */
#include "simulate.h"

#include <string.h>

#include "base/clock.h"
#include "study/advice.h"
#include "study/grid.h"

static void try_goal(const char *value)
{
    struct error error;
    struct advice_goal goal = {0};
    if (advice_set_goal(&goal, value, &error))
        REQUIRE(goal.limit >= 0 && strchr(goal.path, '.') &&
                (goal.unit == UNIT_SECONDS) == (strstr(goal.path, "_s.") != NULL));
}

/* False if the line is refused. Those that would name a file are passed over. */
static bool add_line(struct grid *grid, const struct options_entry *entries, struct span line)
{
    struct error error;
    struct span name = line;
    span_split(&line, ' ', &name);
    char *values = mem_strndup(line.data, line.size);
    if (span_is(name, "goal"))
        try_goal(values);
    while (entries->name && !span_is(name, entries->name))
        entries++;
    bool valid = !entries->name || strcmp(entries->argument, "FILE") == 0 ||
                 strstr(values, "file") || grid_add(grid, entries->name, values, &error);
    free(values);
    return valid;
}

/* Some options ask for any number of events, however few the tasks. */
static bool is_brief(const struct scenario *scenario)
{
    return (!scenario->utilization || (scenario->utilization > 0.05 && scenario->surge < 10)) &&
           scenario->probes < 100 && scenario->node_skips < 1000 && scenario->rack_skips < 1000 &&
           scenario->rack_limit < 1000 && scenario->schedulers < 100 &&
           (!scenario->epoch || scenario->epoch > MILLISECOND) &&
           (!scenario->steal || !scenario->net_delay || scenario->net_delay > MILLISECOND);
}

static void try_last_cell(const struct grid *grid)
{
    struct scenario scenario;
    struct options_list options = {0};
    scenario_start(&scenario, &options);
    grid_apply(grid, grid_size(grid) - 1, options.entries);
    free(options.entries);
    json_t *head = scenario_result_head(&scenario, "sim", "", "");
    REQUIRE(head);
    json_decref(head);
    if (is_brief(&scenario))
        simulate(&scenario);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct scenario trial;
    struct options_list options = {0};
    scenario_start(&trial, &options);
    struct grid *grid = grid_create(&options, 0);
    bool valid = true;
    for (struct span rest = {(const char *)data, size}, line;
         valid && span_split(&rest, '\n', &line);)
        valid = add_line(grid, options.entries, line);
    if (valid)
        try_last_cell(grid);
    grid_destroy(grid);
    free(options.entries);
    return 0;
}
