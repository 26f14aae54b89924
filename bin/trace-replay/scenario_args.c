#include "scenario_args.h"

#include <string.h>

#include "base/mem.h"
#include "cli/command_line.h"
#include "sim/scheduler.h"

struct scenario_args_input {
    const struct sim_input_type *type;
    const char *text;
    void *content;
};

void scenario_args_free(struct scenario_args *args)
{
    for (size_t i = 0; i < args->input_count; i++)
        args->inputs[i].type->destroy(args->inputs[i].content);
    free(args->inputs);
    free(args->each);
}

static bool set_scheduler(void *target, const char *value, struct error *error)
{
    return (*(const struct scheduler **)target = registry_find(value, error)) != NULL;
}

static bool note_value(void *target, const char *value, struct error *error)
{
    struct scenario_arg *arg = target;
    *arg = (struct scenario_arg){arg->option, true, value};
    return sim_option_set(arg->option, &(union sim_option_value){0}, value, error);
}

void scenario_args_add(struct scenario_args *args, struct options_list *list,
                       enum sim_option_trait trait)
{
    if (!trait)
        options_list_add(
            list, (struct options_entry[]){
                      {"scheduler", 0, "NAME",
                       "see trace-schedulers(7) (default falcon, or backfill for a batch log)",
                       set_scheduler, &args->scheduler},
                      {0}});
    AUTO_FREE const struct sim_option **options = registry_options();
    for (const struct sim_option **option = options; *option; option++)
        if (((*option)->traits & trait) == trait)
            *mem_append(args->each, args->count) = (struct scenario_arg){.option = *option};
    for (struct scenario_arg *arg = args->each; arg < args->each + args->count; arg++)
        options_list_add(list,
                         (struct options_entry[]){{arg->option->name, 0, arg->option->argument,
                                                   arg->option->help, note_value, arg},
                                                  {0}});
}

/* Returns how many schedulers have an option, among those that pass `filter` or among all. */
static size_t count_users(const char *name, registry_filter *filter, const void *context)
{
    size_t count = 0;
    for (size_t i = 0; registry_at(i); i++)
        count += (!filter || filter(registry_at(i), context)) &&
                 registry_has_option(registry_at(i), name);
    return count;
}

void scenario_args_refuse_others(const struct options_list *list, char **argv)
{
    for (char **word = argv; *word && strcmp(*word, "--") != 0; word++) {
        if (strncmp(*word, "--", 2) != 0)
            continue;
        AUTO_FREE char *name = mem_strndup(*word + 2, strcspn(*word + 2, "="));
        const struct options_entry *entry = list->entries;
        while (entry->name && strcmp(entry->name, name) != 0)
            entry++;
        size_t users = entry->name ? 0 : count_users(name, NULL, NULL);
        if (users && registry_at(users)) /* a common option is of all schedulers */
            command_line_fail(
                "%s does not take --%s, which is for sim and sweep with --scheduler %s", argv[0],
                name, registry_names(registry_has_option, name));
    }
}

void scenario_args_refuse_unused(const struct scenario_args *args, registry_filter *is_chosen,
                                 const void *context)
{
    AUTO(buf_free) struct buf reasons = {0};
    for (const struct scenario_arg *arg = args->each; arg < args->each + args->count; arg++) {
        const struct sim_option *option = arg->option;
        if (!arg->is_given || count_users(option->name, is_chosen, context))
            continue;
        AUTO_FREE char *chosen = registry_names(is_chosen, context);
        AUTO_FREE char *users = registry_names(registry_has_option, option->name);
        buf_add_text(&reasons, reasons.size ? "; " : "");
        if (option->ability)
            buf_printf(&reasons, "%s cannot %s; %s can", chosen, option->ability, users);
        else
            buf_printf(&reasons, "--%s is for --scheduler %s", option->name, users);
    }
    if (reasons.size)
        command_line_fail("%s", buf_text(&reasons));
}

static bool is_same(const struct scheduler *scheduler, const void *other)
{
    return scheduler == other;
}

static bool has_given_options(const struct scenario_args *args, const struct scheduler *scheduler)
{
    for (const struct scenario_arg *arg = args->each; arg < args->each + args->count; arg++)
        if (arg->is_given && !registry_has_option(scheduler, arg->option->name))
            return false;
    return true;
}

static const struct scheduler *scheduler_for(const struct scenario_args *args)
{
    const struct scheduler *usual = scenario_default_scheduler(&(struct trace_shape){0});
    const struct scheduler *of_logs =
        scenario_default_scheduler(&(struct trace_shape){.is_batch_log = true});
    if (args->scheduler)
        return args->scheduler;
    return !has_given_options(args, usual) && has_given_options(args, of_logs) ? of_logs : usual;
}

struct scenario scenario_args_apply(const struct scenario_args *args)
{
    const struct scheduler *scheduler = scheduler_for(args);
    scenario_args_refuse_unused(args, is_same, scheduler);
    struct scenario scenario = scenario_default(scheduler);
    struct error error;
    for (const struct scenario_arg *arg = args->each; arg < args->each + args->count; arg++)
        if (arg->is_given && !scenario_set(&scenario, arg->option->name, arg->text, &error))
            command_line_fail("%s", error.text);
    return scenario;
}

/* If two schedulers both have the given options, those are all common ones. */
void scenario_args_suit(const struct scenario_args *args, struct scenario *scenario,
                        const struct trace_shape *shape)
{
    const struct scheduler *scheduler = scenario_default_scheduler(shape);
    if (args->scheduler || scheduler == scenario->scheduler || !has_given_options(args, scheduler))
        return;
    struct scenario preset = scenario_default(scheduler);
    scenario->scheduler = scheduler;
    memcpy(scenario->options, preset.options, sizeof scenario->options);
}

static const void *load(struct scenario_args *args, const struct sim_input_type *type,
                        const char *text, struct error *error)
{
    for (size_t i = 0; i < args->input_count; i++)
        if (args->inputs[i].type == type && strcmp(args->inputs[i].text, text) == 0)
            return args->inputs[i].content;
    void *content = type->read(text, error);
    if (content)
        *mem_append(args->inputs, args->input_count) =
            (struct scenario_args_input){type, text, content};
    return content;
}

bool scenario_args_load(struct scenario_args *args, struct scenario *scenario, struct error *error)
{
    for (struct scenario_cursor at = {.scenario = scenario}; scenario_next_option(&at);) {
        struct sim_input *input = at.option->input ? at.value : NULL;
        if (input && input->text &&
            !(input->content = load(args, at.option->input, input->text, error)))
            return false;
    }
    scenario->cluster = scenario->cluster_file.content;
    return true;
}
