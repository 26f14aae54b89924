/* The options of a scenario on a command line. They are kept as text until the scheduler is known,
 * since each scheduler has its own. The files that they name are read here, each once. */
#pragma once

#include "sim/registry.h"
#include "sim/scenario.h"

/* Start from {0}. */
struct scenario_args {
    const struct scheduler *scheduler; /* NULL unless --scheduler is given */
    struct scenario_arg {
        const struct sim_option *option;
        bool is_given;
        const char *text; /* NULL for a flag */
    } * each;
    size_t count;
    struct scenario_args_input *inputs;
    size_t input_count;
};

/* Frees the inputs too, so the scenarios that were loaded are then of no use. */
void scenario_args_free(struct scenario_args *args);

/* Adds the options that have `trait` to `list`. With 0, it adds --scheduler and all options. */
void scenario_args_add(struct scenario_args *args, struct options_list *list,
                       enum sim_option_trait trait);

/* For a command that takes only some options. Exits if `argv` has a scheduler's option that `list`
 * lacks, with a message that names the schedulers that have it. */
void scenario_args_refuse_others(const struct options_list *list, char **argv);

/* Exits if an option is given that none of the chosen schedulers uses. */
void scenario_args_refuse_unused(const struct scenario_args *args, registry_filter *is_chosen,
                                 const void *context);

/* Returns the scenario of `args->scheduler`. Without one it is of falcon, or of backfill if only
 * that has the options. Exits if the usage is bad. */
struct scenario scenario_args_apply(const struct scenario_args *args);

/* Gives that scenario the trace's default scheduler, unless the options call for another. */
void scenario_args_suit(const struct scenario_args *args, struct scenario *scenario,
                        const struct trace_shape *shape);

/* Reads the inputs of a scenario, or finds those that were read before. */
bool scenario_args_load(struct scenario_args *args, struct scenario *scenario, struct error *error);
