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

static double number_of(const struct result_values *settings, const char *key)
{
    for (size_t i = 0; i < settings->count; i++)
        if (strcmp(settings->each[i].key, key) == 0)
            return settings->each[i].real + (double)settings->each[i].whole;
    return 0;
}

/* Some options ask for any number of events, however few the tasks. */
static bool is_brief(const struct scenario *scenario, const struct result_values *settings)
{
    double epoch = number_of(settings, "epoch_s");
    return (!scenario->utilization || (scenario->utilization > 0.05 && scenario->surge < 10)) &&
           number_of(settings, "probes") < 100 && number_of(settings, "node_skips") < 1000 &&
           number_of(settings, "rack_skips") < 1000 && number_of(settings, "rack_limit") < 1000 &&
           number_of(settings, "schedulers") < 100 && (!epoch || epoch > 1e-3) &&
           (!number_of(settings, "steal") || !scenario->net_delay ||
            scenario->net_delay > MILLISECOND);
}

static bool set_if_used(void *context, const char *name, const char *value, struct error *error)
{
    struct scenario *scenario = context;
    if (strcmp(name, "scheduler") == 0)
        *scenario = scenario_default(registry_find(value, error));
    return !registry_has_option(scenario->scheduler, name) ||
           scenario_set(scenario, name, value, error);
}

static void try_last_cell(const struct grid *grid)
{
    struct error error;
    struct scenario scenario = scenario_default(registry_find("falcon", &error));
    REQUIRE(grid_apply(grid, grid_size(grid) - 1, set_if_used, &scenario, &error));
    struct result *result = scenario_create_result(&scenario, "");
    json_t *head = result_json_head(result);
    REQUIRE(head);
    json_decref(head);
    if (is_brief(&scenario, &result->settings))
        simulate(&scenario);
    result_destroy(result);
}

/* `option` is NULL for --scheduler. */
static bool try_value(void *option, const char *value, struct error *error)
{
    return option ? sim_option_set(option, &(union sim_option_value){0}, value, error)
                  : registry_find(value, error) != NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct options_list options = {0};
    options_list_add(&options,
                     (struct options_entry[]){{"scheduler", 0, "NAME", "", try_value, NULL}, {0}});
    const struct sim_option **all = registry_options();
    for (const struct sim_option **at = all; *at; at++)
        options_list_add(&options,
                         (struct options_entry[]){
                             {(*at)->name, 0, (*at)->argument, "", try_value, (void *)*at}, {0}});
    free(all);
    struct grid grid;
    grid_start(&grid, &options, 0);
    bool valid = true;
    for (struct span rest = {(const char *)data, size}, line;
         valid && span_split(&rest, '\n', &line);)
        valid = add_line(&grid, options.entries, line);
    if (valid)
        try_last_cell(&grid);
    grid_free(&grid);
    free(options.entries);
    return 0;
}
