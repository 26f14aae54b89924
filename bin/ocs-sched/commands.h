/* The subcommands of ocs-sched. Each gets its own name as argv[0], and exits on bad usage. */
#pragma once

#include "base/options.h"

typedef bool command_function(int argc, char **argv, struct error *error);

command_function command_demand;
command_function command_gen;
command_function command_plan;
command_function command_check;
command_function command_compare;
command_function command_plot;
command_function command_sim;
command_function command_model;
command_function command_emulate;

struct command_usage {
    const char *intro;   /* what --help prints above the options */
    const char *missing; /* the message if there is no operand */
    size_t operands_max;
};

/* Applies the options in `argv`, and frees `list`. Returns at least one operand, and then NULL. */
char **command_parse(const struct command_usage *usage, struct options_list *list, int argc,
                     char **argv);
